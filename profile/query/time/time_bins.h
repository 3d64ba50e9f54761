// Samples summed over equal steps of time: the activity strip and the heatmap.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

// Bin i holds exactly what the time range from i * step to (i + 1) * step selects.
struct TimeBins {
  int64_t step = 1;
  std::vector<int64_t> values;  // in a comparison, those of the newer side
  std::vector<int64_t> before;  // empty unless it is a comparison
  int64_t untimed = 0;          // the sum of the samples that have no place on the axis
};

// Every filter applies but the time range, which is chosen on these pictures.
Result<Selection> select_all_times(const Query& query);

TimeBins bin_samples(const Selection& selection, int64_t step, size_t count, Executor& executor);

// The time for which an event log's processors ran its threads.
TimeBins bin_running_time(const Profile& profile, int64_t step, size_t count);

// The least of 1, 2 and 5 times a power of ten that cuts `length` into at most `pieces`.
int64_t round_step(int64_t length, int64_t pieces);

// How many steps cover `length`.
inline size_t step_count(int64_t length, int64_t step) {
  return static_cast<size_t>((length - 1) / step + 1);
}

}  // namespace profscope
