#include "profile/query/time/time_bins.h"

#include <algorithm>

#include "profile/query/options/durations.h"

namespace profscope {

TimeSteps TimeSteps::covering(const Profile& profile, int64_t step) {
  const int64_t start = profile.start_time / step * step;
  return {start, step, static_cast<size_t>((profile.end_time() - start - 1) / step + 1)};
}

size_t TimeSteps::index_of_time(int64_t time) const {
  return std::min(static_cast<size_t>(std::max<int64_t>(time - start, 0) / step), count - 1);
}

Result<Selection> select_all_times(const Query& query) {
  if (!query.profile.has_times()) return no_times_error();
  Query whole = query;
  whole.options.time_range.clear();
  TRY_ASSIGN(Selection selection, select_samples(whole, {.every_census = true, .nodes = false}));
  if (selection.type().is_gauge) {
    return fail(
        "{} is measured in censuses, which do not add up over time; choose another "
        "sample type, or the heap view",
        selection.type().type);
  }
  return selection;
}

TimeBins bin_samples(const Selection& selection, TimeSteps steps, Executor& executor) {
  const size_t count = steps.count;
  const TimeBins empty{steps, std::vector<int64_t>(count),
                       std::vector<int64_t>(selection.is_comparison ? count : 0)};
  std::vector<TimeBins> workers(executor.workers(), empty);
  std::vector<BySide<int64_t>> untimed(workers.size());
  executor.for_each(selection.profile.chunks.size(), [&](size_t index, size_t worker) {
    TimeBins& bins = workers[worker];
    selection.for_each_sample(*selection.profile.chunks[index], [&](const SelectedSample& sample) {
      if (sample.time < 0) {
        untimed[worker][sample.side] += sample.value;
        return;
      }
      const size_t bin = steps.index_of_time(sample.time);
      (sample.side == Side::kBefore ? bins.before : bins.values)[bin] += sample.value;
    });
  });

  TimeBins sums = empty;
  BySide<int64_t> all_untimed;
  for (size_t worker = 0; worker < workers.size(); ++worker) {
    const TimeBins& bins = workers[worker];
    for (size_t bin = 0; bin < count; ++bin) sums.values[bin] += bins.values[bin];
    for (size_t bin = 0; bin < sums.before.size(); ++bin) sums.before[bin] += bins.before[bin];
    all_untimed += untimed[worker];
  }
  SignedValues scaled(selection.normalization);
  for (int64_t& value : sums.values) value = scaled.next(Side::kAfter, value);
  sums.untimed = scaled.next(Side::kAfter, all_untimed.after) - all_untimed.before;
  return sums;
}

TimeBins bin_running_time(const Profile& profile, TimeSteps steps) {
  const int64_t step = steps.step;
  TimeBins bins{steps, std::vector<int64_t>(steps.count), {}};
  for (const auto& chunk : profile.events) {
    for (const Interval& interval : chunk->intervals) {
      if (interval.kind != Interval::Kind::kRunning) continue;
      for (int64_t time = std::max(interval.start, profile.start_time); time < interval.end;) {
        const int64_t length = std::min(interval.end - time, step - time % step);
        add_saturating(bins.values[steps.index_of_time(time)], length);
        time += length;
      }
    }
  }
  return bins;
}

int64_t round_step(int64_t length, int64_t pieces) {
  const int64_t least = (length - 1) / pieces + 1;
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t factor : {1, 2, 5}) {
      if (factor * power >= least) return factor * power;
    }
    if (power > INT64_MAX / 10) return least;
  }
}

}  // namespace profscope
