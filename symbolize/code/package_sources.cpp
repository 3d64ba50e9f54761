#include "symbolize/code/package_sources.h"

#include <algorithm>
#include <array>
#include <optional>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

std::optional<std::string_view> text_after(std::string_view text, std::string_view marker) {
  const size_t at = text.rfind(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return text.substr(at + marker.size());
}

std::string variable_or(const char* name, std::string_view fallback) {
  const std::string value = environment_variable(name);
  return value.empty() ? std::string(fallback) : value;
}

// The module cache writes "BigCorp" as "!big!corp".
std::string escape_module(std::string_view module) {
  std::string escaped;
  for (const char c : module) {
    if (c >= 'A' && c <= 'Z') escaped += '!';
    escaped += c;
  }
  return to_lower(escaped);
}

std::string unescape_module(std::string_view escaped) {
  std::string module;
  for (size_t at = 0; at < escaped.size(); ++at) {
    const bool capital = escaped[at] == '!' && at + 1 < escaped.size();
    module += capital ? static_cast<char>(escaped[++at] & ~0x20) : escaped[at];
  }
  return module;
}

bool is_go_source(std::string_view path) { return path.ends_with(".go") || path.ends_with(".s"); }

// As "java/util/List.java" is, which must not match the project's own List.java.
bool is_named_by_java_package(std::string_view path) {
  return path.ends_with(".java") && !path.starts_with('/') && !contains(path, "src/");
}

// From the first part with a dot in it: a module's path begins with a host.
std::string_view module_path_in(std::string_view folders) {
  if (const auto rest = text_after(folders, "/pkg/mod/")) return *rest;
  if (!folders.starts_with('/')) return folders;
  for (const std::string_view part : split(folders, '/')) {
    if (part.find('.', 1) != std::string_view::npos) {
      return folders.substr(static_cast<size_t>(part.data() - folders.data()));
    }
  }
  return base_name(folders);
}

}  // namespace

PackageSources::PackageSources() {
  const std::string home = environment_variable("HOME");
  go_root_ = environment_variable("GOROOT");
  if (go_root_.empty()) {
    // Not `go env GOROOT`, which may download a toolchain.
    const std::optional<std::string> go = find_program("go");
    go_root_ = go ? folder_of(folder_of(real_path(*go))) : "/usr/local/go";
  }
  const std::string go_path = variable_or("GOPATH", join_path(home, "go"));
  go_module_cache_ = variable_or("GOMODCACHE", join_path(split(go_path, ':').front(), "pkg/mod"));
  cargo_home_ = variable_or("CARGO_HOME", join_path(home, ".cargo"));
  rustup_home_ = variable_or("RUSTUP_HOME", join_path(home, ".rustup"));
}

void PackageSources::add_go_module_places(std::string_view path, std::span<const SourceRoot> roots,
                                          std::vector<std::string>& places) const {
  const size_t at = path.find("@v");
  const size_t slash = path.find('/', at);
  if (slash == std::string_view::npos) return;
  const std::string module = unescape_module(module_path_in(path.substr(0, at)));
  const std::string version = unescape_module(path.substr(at, slash - at));
  const std::string_view file = path.substr(slash);
  places.push_back(join_path(go_module_cache_, escape_module(module + version).append(file)));
  for (const SourceRoot& root : roots) {
    places.push_back(fmt::format("{}/vendor/{}{}", root.folder, module, file));
  }
}

void PackageSources::add_go_library_places(std::string_view path,
                                           std::vector<std::string>& places) const {
  // With -trimpath, the path starts at the package.
  // Bazel writes "GOROOT/", and older versions of Go "$GOROOT/".
  const bool has_root =
      path.starts_with('/') || path.starts_with("$GOROOT/") || path.starts_with("GOROOT/");
  const auto rest = has_root ? text_after(path, "/src/") : std::optional(path);
  if (rest && contains(*rest, "/")) places.push_back(fmt::format("{}/src/{}", go_root_, *rest));
}

// The path is /rustc/COMMIT/library/..., and a toolchain's manifest has "(COMMIT DATE)".
void PackageSources::add_rust_library_places(std::string_view path,
                                             std::vector<std::string>& places) const {
  constexpr size_t kShortCommit = 7;
  constexpr int64_t kMaxManifestSize = 8 << 20;
  if (!consume_prefix(path, "/rustc/") || !contains(path, "/")) return;
  const std::string commit = fmt::format("({}", path.substr(0, kShortCommit));
  for (const std::string& toolchain : list_folder(join_path(rustup_home_, "toolchains"))) {
    const Result<std::string> manifest =
        read_file(toolchain + "/lib/rustlib/multirust-channel-manifest.toml", kMaxManifestSize);
    if (!manifest || !contains(*manifest, commit)) continue;
    places.push_back(join_path(toolchain + "/lib/rustlib/src/rust", path.substr(path.find('/'))));
  }
}

void PackageSources::add_cargo_places(std::string_view path, std::span<const SourceRoot> roots,
                                      std::vector<std::string>& places) const {
  if (const auto rest = text_after(path, "/git/checkouts/")) {
    places.push_back(fmt::format("{}/git/checkouts/{}", cargo_home_, *rest));
  }
  // REGISTRY/CRATE-VERSION/FILE, where the registry's folder differs between versions of Cargo.
  const std::optional<std::string_view> rest = text_after(path, "/registry/src/");
  if (!rest || !contains(*rest, "/")) return;
  const std::string_view in_registry = rest->substr(rest->find('/') + 1);
  places.push_back(fmt::format("{}/registry/src/{}", cargo_home_, *rest));
  for (const std::string& registry : list_folder(join_path(cargo_home_, "registry/src"))) {
    places.push_back(join_path(registry, in_registry));
  }
  const std::string_view crate = in_registry.substr(0, in_registry.find('/'));
  const std::string_view name = crate.substr(0, crate.rfind('-', crate.find('.')));
  for (const SourceRoot& root : roots) {
    places.push_back(fmt::format("{}/vendor/{}", root.folder, in_registry));
    places.push_back(
        fmt::format("{}/vendor/{}{}", root.folder, name, in_registry.substr(crate.size())));
  }
}

std::vector<std::string> PackageSources::places(std::string_view path,
                                                std::span<const SourceRoot> roots) const {
  std::vector<std::string> places;
  add_go_module_places(path, roots, places);
  if (is_go_source(path) && (places.empty() || contains(path, "/toolchain@"))) {
    add_go_library_places(path, places);
  }
  add_rust_library_places(path, places);
  add_cargo_places(path, roots, places);
  const std::string rooted = join_path("/", path);
  if (const auto file = text_after(rooted, "/external/")) {
    // bazel-out leads to OUTPUT_BASE/execroot/WORKSPACE/bazel-out.
    for (const SourceRoot& root : roots) {
      if (!path_exists(join_path(root.folder, "bazel-out"))) continue;
      places.push_back(
          real_path(fmt::format("{}/bazel-out/../../../external/{}", root.folder, *file)));
    }
  }
  return places;
}

std::vector<std::string> paths_in_other_jvm_languages(std::string_view path) {
  if (!is_named_by_java_package(path)) return {};
  consume_suffix(path, ".java");
  const std::string stem(path);
  consume_suffix(path, "Kt");  // the class of a file's top-level functions
  return {fmt::format("{}.kt", path), stem + ".scala", stem + ".groovy"};
}

size_t parts_that_must_match(std::string_view path) {
  const auto parts_of = [](std::string_view rest) { return split(rest, '/').size(); };
  if (const auto from_version = text_after(path, "@v")) return parts_of(*from_version);
  if (const auto from_registry = text_after(path, "/registry/src/")) {
    return parts_of(*from_registry) - 1;
  }
  if (const auto from_crate = text_after(path, "/library/");
      from_crate && path.starts_with("/rustc/")) {
    return parts_of(*from_crate);
  }
  if (is_named_by_java_package(path)) return parts_of(path);
  constexpr std::array<std::string_view, 6> kForeignStarts = {
      "/usr/include/", "/usr/lib/", "/usr/local/go/", "$GOROOT/", "GOROOT/", "external/"};
  const auto starts_path = [&](std::string_view start) { return path.starts_with(start); };
  return std::any_of(kForeignStarts.begin(), kForeignStarts.end(), starts_path) ? 2 : 1;
}

}  // namespace profscope
