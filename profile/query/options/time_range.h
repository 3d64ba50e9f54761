#pragma once

#include <cstdint>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Half-open, in nanoseconds from the profile's start. A sample with no time lies before all
// others, so adjoining ranges still add up to the whole.
struct TimeRange {
  int64_t start = kNoTime;
  int64_t end = INT64_MAX;

  bool contains(int64_t time) const { return time >= start && time < end; }
  bool is_everything() const { return start == kNoTime && end == INT64_MAX; }
};

// From "START:END", where either may be empty, or from "".
Result<TimeRange> parse_time_range(std::string_view text);

inline Error no_times_error() {
  return {"this profile has no times; -time_label names a label that holds them"};
}

}  // namespace profscope
