#include "profile/formats/jfr/class_names.h"

#include <algorithm>
#include <utility>

#include "profile/base/text.h"

namespace profscope::jfr {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPrimitives[] = {
    {"B", "byte"}, {"C", "char"}, {"D", "double"}, {"F", "float"},
    {"I", "int"},  {"J", "long"}, {"S", "short"},  {"Z", "boolean"}};

// The JVM numbers these classes in the order in which it makes them.
constexpr std::string_view kNumberedClasses[] = {"$$Lambda$", "$Proxy", "GeneratedMethodAccessor",
                                                 "ConstructorAccessor"};

// A hidden class ends in its address, its hash or both: "+0x00007f81a0090218/543846639".
std::string_view without_addresses(std::string_view name) {
  for (;;) {
    const size_t separator = name.find_last_of("./+");
    if (separator == std::string_view::npos) return name;
    const std::string_view tail = name.substr(separator + 1);
    if (!parse_uint(tail, tail.starts_with("0x") ? 16 : 10)) return name;
    name = name.substr(0, separator);
  }
}

std::string_view without_serial_number(std::string_view name) {
  std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto ends_stem = [&](std::string_view end) { return stem.ends_with(end); };
  if (std::ranges::none_of(kNumberedClasses, ends_stem)) return name;
  consume_suffix(stem, "$");
  return stem;
}

}  // namespace

ClassName class_name(std::string_view internal) {
  std::string brackets;
  while (consume_prefix(internal, "[")) brackets += "[]";
  if (!brackets.empty() && consume_prefix(internal, "L")) {
    consume_suffix(internal, ";");
  } else if (!brackets.empty()) {
    for (const auto& [letter, primitive] : kPrimitives) {
      if (internal == letter) return {std::string(primitive) + brackets};
    }
  }
  const std::string_view stable = without_serial_number(without_addresses(internal));
  ClassName result{std::string(stable) + brackets};
  std::ranges::replace(result.name, '/', '.');
  if (stable != internal || stable.empty() || contains(stable, "$$Lambda")) return result;

  // A nested class is in the file of the outermost one.
  const size_t simple_name = result.name.rfind('.') + 1;
  result.file = result.name.substr(0, result.name.find('$', simple_name + 1));
  std::ranges::replace(result.file, '.', '/');
  result.file += ".java";
  return result;
}

}  // namespace profscope::jfr
