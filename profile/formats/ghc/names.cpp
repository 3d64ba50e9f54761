#include "profile/formats/ghc/names.h"

#include <algorithm>
#include <ctime>

#include "profile/base/text.h"

namespace profscope {

std::string qualified_name(std::string_view module, std::string_view label) {
  const bool is_runtime = module == "MAIN" || module == "SYSTEM" || module == "PROFILING" ||
                          (module == label && (label == "GC" || label == "IDLE"));
  if (module.empty() || is_runtime) return std::string(label);
  return fmt::format("{}.{}", module, label);
}

LocationId frame_at_span(ProfileBuilder& builder, std::string_view name, std::string_view span) {
  // The first colon may be a Windows drive's.
  for (size_t colon = span.find(':'); colon != std::string_view::npos;
       colon = span.find(':', colon + 1)) {
    std::string_view position = span.substr(colon + 1);
    consume_prefix(position, "(");
    if (const auto line = parse_int(position.substr(0, position.find_first_not_of("0123456789")))) {
      return builder.frame(name, span.substr(0, colon), *line);
    }
  }
  return builder.frame(name);
}

std::vector<std::string_view> split_cost_centres(std::string_view stack) {
  std::vector<std::string_view> names;
  while (!stack.empty()) {
    // GHC does not escape the slashes of operators. A name is never empty, which tells "/="
    // and "//".
    const size_t slashes = std::min(stack.find_first_not_of('/'), stack.size());
    const size_t least = stack.starts_with("</>") ? 3 : std::max<size_t>(slashes, 2) - 1;
    size_t end = std::min(stack.find('/', least), stack.size());
    if (end + 1 == stack.size()) ++end;
    names.push_back(stack.substr(0, end));
    stack.remove_prefix(std::min(end + 1, stack.size()));
  }
  return names;
}

std::optional<int64_t> parse_billionths(std::string_view text) {
  constexpr int64_t kBillion = 1'000'000'000;
  const size_t point = std::min(text.find_first_of(".,"), text.size());
  const auto whole = parse_uint(text.substr(0, point));
  if (!whole || *whole > kBillion) return std::nullopt;
  int64_t value = static_cast<int64_t>(*whole) * kBillion;
  int64_t place = kBillion;
  for (const char digit : text.substr(std::min(point + 1, text.size()))) {
    if (!is_digit(digit)) return std::nullopt;
    place /= 10;
    value += (digit - '0') * place;
  }
  return value;
}

int64_t parse_ghc_date(std::string_view text) {
  std::tm date{};
  if (strptime(std::string(text).c_str(), "%a %b %d %H:%M %Y", &date) == nullptr) return 0;
  date.tm_isdst = -1;
  const int64_t seconds = std::mktime(&date);
  return seconds > 0 && seconds < INT64_MAX / 1'000'000'000 ? seconds * 1'000'000'000 : 0;
}

}  // namespace profscope
