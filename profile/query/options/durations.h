#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "profile/query/options/time_range.h"

namespace profscope {

// Intervals on many tracks may add up to more than any one time can be.
inline void add_saturating(int64_t& sum, int64_t amount) {
  if (__builtin_add_overflow(sum, amount, &sum)) sum = amount < 0 ? INT64_MIN : INT64_MAX;
}

// How much of [start, end) is in the range; nothing if it lies outside.
inline std::optional<int64_t> length_within(int64_t start, int64_t end, TimeRange range) {
  const int64_t length = std::min(end, range.end) - std::max(start, range.start);
  if (length > 0 || (start == end && range.contains(start))) return length;
  return std::nullopt;
}

struct Durations {
  int64_t count = 0;
  int64_t sum = 0;
  int64_t max = 0;

  void add(int64_t length) { add({1, length, length}); }
  void add(const Durations& other) {
    count += other.count;
    add_saturating(sum, other.sum);
    max = std::max(max, other.max);
  }
  int64_t mean() const { return count == 0 ? 0 : sum / count; }
};

}  // namespace profscope
