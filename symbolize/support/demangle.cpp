#include "symbolize/support/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, differently
#include <libiberty/demangle.h>

#include <algorithm>
#include <csetjmp>

#include "profile/base/text.h"
#include "profile/query/names/name_parts.h"
#include "symbolize/support/llvm_demangle.h"

namespace profscope {
namespace {

// libiberty's stack grows with a symbol's length.
constexpr size_t kMaxSymbolLength = 16 << 10;

struct DemangledOutput {
  std::string text;
  std::jmp_buf too_long;
};

void append_demangled(const char* piece, size_t size, void* opaque) {
  auto& output = *static_cast<DemangledOutput*>(opaque);
  // The callback has no other way to stop the C code, which holds no resources.
  if (output.text.size() > kMaxDemangledLength) std::longjmp(output.too_long, 1);
  output.text.append(piece, size);
}

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

bool run_demangler(Demangler demangler, const char* symbol, int flags, DemangledOutput& output) {
  output.text.clear();
  if (setjmp(output.too_long) != 0) return false;
  return demangler(symbol, flags, append_demangled, &output) != 0;
}

// Empties the parameter lists of enclosing functions, as in "run()::{lambda(int)#1}", and for
// kSimple drops the template arguments.
std::string simplify_cpp(std::string_view name, NameDetail detail) {
  std::string out;
  for (size_t at = 0; at < name.size();) {
    if (const size_t length = operator_length(name, at)) {
      out += name.substr(at, length);
      at += length;
    } else if (name[at] == '<' && detail == NameDetail::kSimple) {
      if (out.ends_with(' ')) out.pop_back();
      at = past_brackets(name, at);
    } else if (name[at] == '(' && !name.substr(at).starts_with("(anonymous namespace)")) {
      const size_t end = past_brackets(name, at);
      std::string_view after = name.substr(end);
      for (const std::string_view qualifier : {" const", " volatile", " &&", " &"}) {
        consume_prefix(after, qualifier);
      }
      const bool encloses = after.starts_with("::");
      out += encloses ? "()" : "(";
      at = encloses ? end : at + 1;
    } else {
      out += name[at++];
    }
  }
  return out;
}

// Drops generic arguments, "::<T>" and "Vec<T>", but not the "<T as Trait>" of a path.
std::string simplify_rust(std::string_view name) {
  std::string out;
  for (size_t at = 0; at < name.size();) {
    const bool turbofish = name.substr(at).starts_with("::<");
    if (turbofish || (name[at] == '<' && at > 0 && is_word_character(name[at - 1]))) {
      at = past_brackets(name, turbofish ? at + 2 : at);
    } else {
      out += name[at++];
    }
  }
  return out;
}

// Drops each outermost pair of brackets with what it holds, up to one that is not paired.
std::string without_bracketed(std::string_view name, char open, char close) {
  std::string out;
  size_t depth = 0;
  size_t kept = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] == open && depth++ == 0) {
      out += name.substr(kept, at - kept);
      kept = at;
    } else if (name[at] == close) {
      if (depth == 0) break;
      if (--depth == 0) kept = at + 1;
    }
  }
  return out.append(name.substr(kept));
}

// pprof also shortens names that come demangled, unless they look like Java's "a.<init>" or Go's
// "a.(*B[...]).c".
std::optional<std::string> shorten_demangled(std::string_view name, NameDetail detail) {
  if (detail == NameDetail::kFull) return std::nullopt;
  bool has_brackets = false;
  bool looks_like_cpp = false;
  for (const char c : name) {
    has_brackets |= c == '(' || c == '<';
    looks_like_cpp |= c == '<' || c == '>' || c == '[' || c == ']';
  }
  if (!has_brackets || !(looks_like_cpp || contains(name, "::"))) return std::nullopt;
  if (contains(name, ".<") || contains(name, "]).")) return std::nullopt;
  std::string shorter = without_bracketed(name, '(', ')');
  if (detail == NameDetail::kSimple) shorter = without_bracketed(shorter, '<', '>');
  if (shorter.empty()) return std::nullopt;  // Python's "<module>"
  return shorter;
}

}  // namespace

std::optional<std::string> demangle(std::string_view symbol, NameDetail detail) {
  if (symbol.starts_with("__")) symbol.remove_prefix(1);  // as Mach-O has it
  const bool may_be_cpp = symbol.starts_with("_Z") || symbol.starts_with("_GLOBAL_");
  if (!(may_be_cpp || symbol.starts_with("_R")) || symbol.size() > kMaxSymbolLength) {
    return std::nullopt;
  }
  const std::string_view suffix = symbol.substr(std::min(symbol.find('@'), symbol.size()));
  const std::string mangled(symbol.substr(0, symbol.size() - suffix.size()));
  DemangledOutput output{};
  // Rust's older symbols are also valid as C++, so Rust goes first.
  if (run_demangler(rust_demangle_callback, mangled.c_str(), 0, output)) {
    const bool simplify = !may_be_cpp && detail == NameDetail::kSimple;
    return (simplify ? simplify_rust(output.text) : output.text).append(suffix);
  }
  const int flags = DMGL_NO_RECURSE_LIMIT | (detail == NameDetail::kFull ? DMGL_PARAMS : 0);
  if (!may_be_cpp) return std::nullopt;
  // libiberty agrees more often with pprof, and reads some of GCC's symbols that LLVM does not.
  // Only LLVM knows what Clang 18 added, such as "Tn" and "Tk".
  if (!run_demangler(cplus_demangle_v3_callback, mangled.c_str(), flags, output)) {
    std::optional<std::string> name = demangle_with_llvm(mangled, detail);
    if (name) name->append(suffix);
    return name;
  }
  const std::string_view name =
      std::string_view(output.text).substr(0, output.text.find(" [clone ."));
  return (detail == NameDetail::kFull ? std::string(name) : simplify_cpp(name, detail))
      .append(suffix);
}

void demangle_names(Profile& profile, std::string_view mode, bool force) {
  const NameDetail detail = mode == "full"        ? NameDetail::kFull
                            : mode == "templates" ? NameDetail::kTemplates
                                                  : NameDetail::kSimple;
  for (Function& function : profile.functions) {
    const bool has_system_name = function.system_name != StringId::kEmpty;
    if (has_system_name && (force || function.name == StringId::kEmpty)) {
      function.name = function.system_name;
    }
    if (mode == "none" || (has_system_name && function.name != function.system_name)) continue;
    const std::string_view name = profile.text(function.name);
    std::optional<std::string> readable = demangle(name, detail);
    if (!readable && has_system_name) readable = shorten_demangled(name, detail);
    if (!readable) continue;
    function.system_name = function.name;
    function.name = profile.strings.intern(*readable);
  }
}

}  // namespace profscope
