// Samples summed over equal steps of time: the activity strip and the heatmap.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

// `count` equal steps of time from `start`.
struct TimeSteps {
  int64_t start = 0;
  int64_t step = 1;
  size_t count = 1;

  // Those that cover the profile's time axis. They start at a multiple of `step`, so that they
  // keep their places while -window slides.
  static TimeSteps covering(const Profile& profile, int64_t step);
  size_t index_of_time(int64_t time) const;
};

// Each bin holds exactly what the time range of its step selects.
struct TimeBins {
  TimeSteps steps;
  std::vector<int64_t> values;  // in a comparison, those of the newer side
  std::vector<int64_t> before;  // empty unless it is a comparison
  int64_t untimed = 0;          // the sum of the samples that have no place on the axis
};

// Every filter applies but the time range, which is chosen on these pictures.
Result<Selection> select_all_times(const Query& query);

TimeBins bin_samples(const Selection& selection, TimeSteps steps, Executor& executor);

// The time for which an event log's processors ran its threads.
TimeBins bin_running_time(const Profile& profile, TimeSteps steps);

// The least of 1, 2 and 5 times a power of ten that cuts `length` into at most `pieces`.
int64_t round_step(int64_t length, int64_t pieces);

}  // namespace profscope
