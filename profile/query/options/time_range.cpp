#include "profile/query/options/time_range.h"

#include <optional>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope {

Result<TimeRange> parse_time_range(std::string_view text) {
  const TimeRange everything;
  if (text.empty()) return everything;
  const std::vector<std::string_view> ends = split(text, ':');
  const auto time_of = [](std::string_view end, int64_t open) -> std::optional<int64_t> {
    return trim(end).empty() ? open : parse_duration(end);
  };
  const std::optional<int64_t> start = time_of(ends.front(), everything.start);
  const std::optional<int64_t> end = time_of(ends.back(), everything.end);
  if (ends.size() != 2 || !start || !end) {
    return fail("invalid time_range {}: expected START:END, such as 1.5:2s or :300ms", quote(text));
  }
  if (*end < *start) return fail("invalid time_range {}: it ends before it starts", quote(text));
  return TimeRange{*start, *end};
}

}  // namespace profscope
