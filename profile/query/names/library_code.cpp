// Tells libraries from the user's own code, by where it lies and, failing that, by its name.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/query/names/built_ins.h"
#include "profile/query/names/name_parts.h"
#include "profile/query/names/names.h"

namespace profscope {
namespace {

// Up to 64 words of two letters or more. Every function of a table is tested against all the lists,
// so two letters pick the words that are worth comparing.
class Words {
 public:
  constexpr Words(std::initializer_list<std::string_view> words) {
    size_t index = 0;
    for (const std::string_view word : words) {
      by_first_[static_cast<uint8_t>(word[0])] |= uint64_t{1} << index;
      by_second_[static_cast<uint8_t>(word[1])] |= uint64_t{1} << index;
      words_[index++] = word;
    }
  }

  bool has(std::string_view text) const {
    return any_like(text, [&](std::string_view word) { return text == word; });
  }
  bool has_start_of(std::string_view text) const {
    return any_like(text, [&](std::string_view word) { return text.starts_with(word); });
  }
  bool has_part_of(std::string_view text) const {
    for (; text.size() >= 2; text.remove_prefix(1)) {
      if (words_like(text) != 0 && has_start_of(text)) return true;
    }
    return false;
  }

 private:
  uint64_t words_like(std::string_view text) const {
    return by_first_[static_cast<uint8_t>(text[0])] & by_second_[static_cast<uint8_t>(text[1])];
  }
  template <class Test>
  bool any_like(std::string_view text, Test test) const {
    for (uint64_t left = text.size() < 2 ? 0 : words_like(text); left != 0; left &= left - 1) {
      if (test(words_[std::countr_zero(left)])) return true;
    }
    return false;
  }

  std::array<std::string_view, 64> words_{};
  std::array<uint64_t, 256> by_first_{};
  std::array<uint64_t, 256> by_second_{};
};

// clang-format off
constexpr Words kSystemFolders = {
    "/usr/lib", "/lib/", "/lib64/", "/usr/local/lib", "/System/", "/nix/store/", "/system/",
    "/apex/", "C:\\Windows\\"};
constexpr Words kSystemObjects = {
    "[kernel", "[vdso", "[vsyscall", "vmlinux", "linux-vdso", "libc.so", "libc-", "libm.so",
    "libpthread", "libstdc++", "libc++", "libgcc", "ld-linux", "ld-musl", "libjvm", "libpython",
    "libtcmalloc", "libjemalloc", "libprofiler", "libsystem_"};
constexpr Words kLibraryFileStarts = {
    "/usr/include/", "/usr/local/include/", "/usr/lib/", "/rustc/", "/rust/deps/", "library/core/",
    "library/alloc/", "library/std/", "external/", "vendor/", "third_party/", "libraries/",
    "node:", "ext:", "<frozen ", "GOROOT/", "$GOROOT/", "sysdeps/", "nptl/", "csu/", "libio/",
    "stdio-common/"};
constexpr Words kGlibcFolders = {
    "nptl", "malloc", "string", "stdlib", "elf", "csu", "libio", "stdio-common", "io", "misc",
    "math", "posix", "time", "locale", "wcsmbs"};
constexpr Words kScriptExtensions = {
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "html", "py", "pyx",
    "rb", "php", "lua", "pl", "jl"};
constexpr Words kLibraryFileParts = {
    "/include/c++/", "/sysdeps/", "/libstdc++-v3/", "/vendor/", "/third_party/", "/_deps/",
    "/pkg/mod/", "@v", "/.cargo/registry/", "/.cargo/git/", "/.rustup/", "node_modules/",
    "site-packages/", "dist-packages/", "/lib/python", "/gems/", "/lib/ruby/", "/share/julia/",
    "/glibc-", "/musl-"};
constexpr Words kGoStandardFolders = {
    "archive", "bufio", "bytes", "cmp", "compress", "container", "context", "crypto", "database",
    "debug", "embed", "encoding", "errors", "expvar", "flag", "fmt", "go", "hash", "html", "image",
    "index", "internal", "io", "iter", "log", "maps", "math", "mime", "net", "os", "path", "plugin",
    "reflect", "regexp", "runtime", "slices", "sort", "strconv", "strings", "sync", "syscall",
    "testing", "text", "time", "type:", "unicode", "unique", "unsafe", "vendor", "weak"};
constexpr Words kLibraryNamespaces = {
    "std", "__gnu_cxx", "__cxxabiv1", "boost", "absl", "fmt", "tcmalloc", "v8", "node"};
constexpr Words kLibraryCrates = {
    "core", "alloc", "hashbrown", "tokio", "rayon", "rayon_core", "serde", "serde_json"};
constexpr Words kLibraryNameStarts = {
    "java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin.", "java/", "javax/", "jdk/",
    "sun/", "Ljava/", "Lsun/", "org.apache.", "org.springframework.", "io.netty.", "golang.org/x/",
    "google.golang.org/", "GHC.", "System.", "_dl_", "_int_", "_IO_", "_Unwind_", "__GI_",
    "operator new", "operator delete", "pthread_"};
constexpr Words kRuntimeNames = {
    "_start", "start_thread", "clone", "clone3", "malloc", "calloc", "realloc", "free", "memcpy",
    "memmove", "memset", "memcmp", "strlen", "strcmp", "(root)", "(program)", "(idle)",
    "(garbage collector)"};
// clang-format on

bool is_library_object(std::string_view object) {
  const bool is_shared = contains(object, ".so") || object.ends_with(".dylib") ||
                         object.ends_with(".dll") || object.ends_with(".ko");
  return kSystemObjects.has_start_of(base_name(object)) ||
         (is_shared && kSystemFolders.has_start_of(object));
}

// Debian's debug files have "./malloc/./malloc/malloc.c", which reports shorten.
bool is_glibc_file(std::string_view file) {
  if (!file.ends_with(".c") && !file.ends_with(".h") && !file.ends_with(".S")) return false;
  const bool has_dot = consume_prefix(file, "./");
  const std::string_view folder = file.substr(0, file.find('/'));
  return kGlibcFolders.has(folder) && consume_prefix(file, folder) && consume_prefix(file, "/") &&
         (has_dot || (consume_prefix(file, folder) && file.starts_with('/')));
}

// A script's libraries have known places, so its name says nothing more.
bool is_script(std::string_view file) {
  return contains(file, "://") || kScriptExtensions.has(file.substr(file.rfind('.') + 1));
}

// For a function whose file, if it has one, is in no library's place.
bool is_library_name(std::string_view name, std::string_view file) {
  if (kLibraryNameStarts.has_start_of(name) || name.ends_with("_[k]")) return true;
  // Anybody may write a "free" or a "core::run". An allocator is in a file like "jemalloc.c".
  if (kRuntimeNames.has(name)) {
    return file.empty() || file.ends_with(".S") || contains(base_name(file), "malloc");
  }
  if (const auto scopes = scopes_of(name); scopes.size() > 1) {
    return kLibraryNamespaces.has(scopes.front()) ||
           (file.empty() && kLibraryCrates.has(scopes.front()));
  }
  // C reserves such names for its library; Python's "__init__" is anybody's.
  if (name.starts_with("__")) {
    return !contains(name.substr(std::min(name.find_first_not_of('_'), name.size())), "__");
  }
  const std::string_view package = DottedName(name).package;
  if (file.ends_with(".s") && package.empty())
    return contains(file, "runtime/") || contains(file, "internal/");
  const bool may_be_go =
      file.empty() || file.ends_with(".go") || file.ends_with(".s") || file == "<autogenerated>";
  return may_be_go && kGoStandardFolders.has(package.substr(0, package.find('/')));
}

}  // namespace

bool has_fileless_built_ins(const Profile& profile) {
  // A trace's spans have no files either.
  const auto is_span = [](const SampleType& type) { return type.type == kSpanType; };
  if (std::any_of(profile.sample_types.begin(), profile.sample_types.end(), is_span)) return false;
  return std::any_of(profile.functions.begin(), profile.functions.end(), [&](const Function& each) {
    const std::string_view file = profile.text(each.file);
    return is_script(file) || file.ends_with(".java");
  });
}

bool is_library_code(std::string_view name, std::string_view file, std::string_view object) {
  if (name.starts_with("main.")) return false;  // even when `go install` built it from a module
  // Profiles that name frames with no file of their own put it into the name.
  const std::string_view place = file.empty() ? name : file;
  if (is_library_object(object) || kLibraryFileStarts.has_start_of(file) ||
      kLibraryFileParts.has_part_of(place) || is_glibc_file(file)) {
    return true;
  }
  return !is_script(file) && is_library_name(name, file);
}

}  // namespace profscope
