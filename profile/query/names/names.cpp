#include "profile/query/names/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "profile/base/text.h"
#include "profile/query/names/name_parts.h"

namespace profscope {
namespace {

// `text` with each group that `opening` begins replaced.
std::string without_groups(std::string_view text, char opening, std::string_view replacement) {
  std::string out;
  for (size_t at = 0; at < text.size();) {
    const size_t open = std::min(text.find(opening, at), text.size());
    out += text.substr(at, open - at);
    if (open == text.size()) break;
    out += replacement;
    at = past_brackets(text, open);
  }
  return out;
}

// "redis" of "github.com/go-redis/redis/v8"; "yaml.v3" of "gopkg.in/yaml%2ev3".
std::string short_package(std::string_view package) {
  std::string_view last = base_name(package);
  if (last.size() < package.size() && last.starts_with('v') && parse_uint(last.substr(1))) {
    last = base_name(package.substr(0, package.size() - last.size() - 1));
  }
  const size_t dot = last.find("%2e");
  if (dot == std::string_view::npos) return std::string(last);
  return fmt::format("{}.{}", last.substr(0, dot), last.substr(dot + 3));
}

// "run (lib/jobs/queue.py:12)" keeps only the file's own name.
std::string with_short_paths(std::string_view name) {
  const size_t space = name.rfind(' ');
  const size_t slash = name.rfind('/');
  const bool has_path = space != std::string_view::npos && slash != std::string_view::npos &&
                        slash > space && contains(name.substr(slash), ".");
  if (!has_path) return std::string(name);
  const size_t path = name.find_first_not_of("([", space + 1);
  return fmt::format("{}{}", name.substr(0, path), name.substr(slash + 1));
}

std::string short_dotted_name(std::string_view name) {
  const DottedName dotted(name);
  if (dotted.package.empty()) return with_short_paths(name);
  if (dotted.is_java) return std::string(dotted.rest);
  const bool is_generic = contains(dotted.rest.substr(0, dotted.rest.find(' ')), "[") &&
                          !contains(dotted.rest, "_[");  // perf's marks, such as _[k]
  return fmt::format(
      "{}.{}", short_package(dotted.package),
      is_generic ? without_groups(dotted.rest, '[', "[…]") : with_short_paths(dotted.rest));
}

bool is_closure_scope(std::string_view scope) {
  return scope.starts_with('{') || scope.starts_with("$_") || scope.starts_with("'lambda");
}

// The function and its class; a closure keeps the function that it is in.
std::string short_scoped_name(std::span<const std::string_view> scopes) {
  std::vector<std::string> kept;
  int named = 0;
  for (size_t i = scopes.size(); i-- > 0 && named < 2;) {
    std::string_view scope = scopes[i];
    if (scope == "operator()" && i > 0 && is_closure_scope(scopes[i - 1])) continue;
    if (is_closure_scope(scope)) {
      kept.push_back(without_groups(scope, '(', ""));
      named = 1;
      continue;
    }
    if (consume_suffix(scope, ";")) scope = base_name(scope);  // the JVM's "Ljava/util/Map;"
    kept.emplace_back(scope);
    ++named;
  }
  std::reverse(kept.begin(), kept.end());
  return join(kept, "::");
}

}  // namespace

std::string short_name(std::string_view name) {
  const std::vector<std::string_view> scopes = scopes_of(name);
  if (scopes.size() > 1) return short_scoped_name(scopes);
  return short_dotted_name(scopes.empty() ? name : scopes.front());
}

std::string short_label(const Node& node) {
  const std::string name = short_name(node.name);
  Node shortened = node;
  shortened.name = name;
  shortened.file = base_name(node.file);
  return shortened.label();
}

std::string_view package_of(std::string_view name, std::string_view file) {
  const std::vector<std::string_view> scopes = scopes_of(name);
  if (scopes.size() > 1) return scopes.front();
  // GCC calls the copies of a C function "name.cold" and the like.
  const std::string_view package = file.ends_with(".c") ? "" : DottedName(name).package;
  if (!package.empty()) return package;
  const size_t slash = file.rfind(contains(file, "/") ? '/' : '\\');
  return slash == std::string_view::npos ? file : file.substr(0, slash);
}

CodeOrigin code_origin(const Profile& profile, const Node& node) {
  if (node.function == kNone<FunctionId>)
    return {node.object, is_library_code("", "", node.object)};
  const Function& function = profile.functions[node.function];
  const std::string_view name = profile.text(function.name);
  const std::string_view file = profile.text(function.file);
  return {package_of(name, file), is_library_code(name, file, node.object)};
}

}  // namespace profscope
