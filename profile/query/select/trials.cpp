#include "profile/query/select/trials.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"
#include "profile/query/options/time_range.h"

namespace profscope {
namespace {

struct TrialRange {
  uint64_t first = 0;  // from 1
  uint64_t last = 0;

  bool contains(uint64_t number) const { return first <= number && number <= last; }
};

// "3-7" or "3".
std::optional<TrialRange> parse_trial_range(std::string_view text, size_t count) {
  const std::vector<std::string_view> ends = split(text, '-');
  const TrialRange range{parse_uint(ends.front()).value_or(0), parse_uint(ends.back()).value_or(0)};
  if (ends.size() > 2 || range.first < 1 || range.first > range.last || range.last > count) {
    return std::nullopt;
  }
  return range;
}

Result<std::vector<Trial>> split_history(const std::vector<Trial>& history, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const auto before = parse_trial_range(parts.front(), history.size());
  const auto after = parse_trial_range(parts.back(), history.size());
  if (parts.size() != 2 || !before || !after || before->contains(after->first) ||
      after->contains(before->first)) {
    return fail(
        "invalid compare_runs {}: expected two separate ranges of the runs 1 to {}, as in "
        "1-5:6-10",
        quote(text), history.size());
  }
  std::vector<Trial> trials;
  for (size_t number = 1; number <= history.size(); ++number) {
    if (!before->contains(number) && !after->contains(number)) continue;
    trials.push_back(history[number - 1]);
    trials.back().side = before->contains(number) ? Side::kBefore : Side::kAfter;
  }
  return trials;
}

bool is_in_use(const SampleType& type) { return type.is_gauge || type.type.starts_with("inuse_"); }

// For the headings of reports, which otherwise would pass a mean for a recorded value.
std::string describe_averaging(const Profile& profile) {
  const std::vector<SampleType>& types = profile.sample_types;
  if (!is_per_operation(profile)) return "Values are means of runs";
  return fmt::format(
      "Values are means of runs, per operation{}",
      std::any_of(types.begin(), types.end(), is_in_use) ? " except for memory in use" : "");
}

template <class Visit>
void for_each_value(const Profile& profile, size_t type, Visit visit) {
  for (const auto& chunk : profile.chunks) {
    const auto values = chunk->values[type].reader();
    const auto runs = chunk->runs.reader();
    const auto times = chunk->times.reader();
    for (size_t row = 0, size = chunk->size(); row < size; ++row) {
      if (values[row] != 0) visit(values[row], runs[row], times[row]);
    }
  }
}

// The time of each run's largest census in the range.
Table<RunId, int64_t> peak_times(const Profile& profile, size_t type, TimeRange range) {
  Table<RunId, std::map<int64_t, int64_t>> sizes(profile.runs.size());
  for_each_value(profile, type, [&](int64_t value, RunId run, int64_t time) {
    if (range.contains(time)) sizes[run][time] += value;
  });
  Table<RunId, int64_t> peaks;
  for (const auto& censuses : sizes) {
    const auto peak = std::max_element(censuses.begin(), censuses.end(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    peaks.add(peak == censuses.end() ? kNoTime : peak->first);
  }
  return peaks;
}

// Enough for each sample to be exact or to keep three digits, while the sum fits a double.
int decimals_to_add(const Profile& profile, size_t type, const Table<RunId, double>& divisors) {
  constexpr int kMostDecimals = 9;
  double sum = 0;
  for_each_value(profile, type, [&](int64_t value, RunId run, int64_t) {
    if (divisors[run] > 0) sum += std::abs(static_cast<double>(value)) / divisors[run];
  });
  int added = 0;
  double scale = 1;
  for_each_value(profile, type, [&](int64_t value, RunId run, int64_t) {
    for (; divisors[run] > 0 && sum * scale * 10 < 0x1p53; ++added, scale *= 10) {
      const double share = std::abs(static_cast<double>(value)) * scale / divisors[run];
      if (share >= 100 || share == std::trunc(share)) break;
      if (profile.sample_types[type].decimals + added >= kMostDecimals) break;
    }
  });
  return added;
}

// Carries what rounding leaves over to the stack's next sample, so that each stack's mean is right.
class TrialDivider {
 public:
  TrialDivider(const Profile& profile, Table<RunId, double> divisors, double scale,
               Table<RunId, int64_t> peaks)
      : profile_(profile),
        divisors_(std::move(divisors)),
        peaks_(std::move(peaks)),
        scale_(scale) {}

  int64_t next(int64_t value, const SampleKey& key) {
    const double divisor = divisors_[key.run];
    if (value == 0 || divisor == 0 || (!peaks_.empty() && key.time != peaks_[key.run])) return 0;
    if (divisor == scale_) return value;
    double& rest = rests_[key.stack][profile_.side_of(key.run)];
    const double exact = static_cast<double>(value) * scale_ / divisor + rest;
    const double rounded = std::round(exact);
    rest = exact - rounded;
    return static_cast<int64_t>(rounded);
  }

 private:
  const Profile& profile_;
  Table<RunId, double> divisors_;  // 0 for a run that does not count
  Table<RunId, int64_t> peaks_;    // empty unless it is a gauge
  Table<StackId, BySide<double>> rests_{profile_.stacks.size()};
  double scale_;
};

}  // namespace

double Trial::divisor(const SampleType& type) const { return is_in_use(type) ? 1 : operations; }

Result<std::vector<Trial>> trials_of(const Profile& profile, const Options& options) {
  const bool divides = is_per_operation(profile);
  std::vector<Trial> trials;
  for (const RunId id : profile.runs.ids()) {
    const Run& run = profile.runs[id];
    if (run.is_trial) trials.push_back({id, run.side, divides ? run.operations : 1});
  }
  if (options.compare_runs.empty()) return trials;
  if (profile.is_comparison()) return fail("compare_runs: this is a comparison already");
  return split_history(trials, options.compare_runs);
}

bool is_per_operation(const Profile& profile) {
  return profile.has_trials() &&
         std::all_of(profile.runs.begin(), profile.runs.end(),
                     [](auto& run) { return !run.is_trial || run.operations > 0; });
}

bool is_per_operation(const Profile& profile, const SampleType& type) {
  return is_per_operation(profile) && !is_in_use(type);
}

Status check_trial_options(const Profile& profile, const Options& options) {
  if (!profile.has_trials()) {
    return options.compare_runs.empty() ? Status() : fail("compare_runs needs -runs");
  }
  if (!options.census.empty() || !options.base_census.empty()) {
    return fail(
        "under -runs each run counts with its largest census; time_range narrows the choice");
  }
  if (options.compare_range && !options.time_range.empty())
    return fail("compare_range does not go with -runs");
  for (const auto& chunk : profile.chunks) {
    for (size_t at = index_of(chunk->runs.min()); at <= index_of(chunk->runs.max()); ++at) {
      if (profile.runs[id_at<RunId>(at)].is_trial) continue;
      return fail("some of these profiles were loaded with -runs and some without");
    }
  }
  return {};
}

Status average_trials(Profile& profile, const Options& options) {
  TRY_ASSIGN(const std::vector<Trial> trials, trials_of(profile, options));
  TRY_ASSIGN(const TimeRange range, parse_time_range(options.time_range));
  BySide<double> counts;
  for (const Trial& trial : trials) {
    ++counts[trial.side];
    profile.runs[trial.run].side = trial.side;
  }
  std::vector<TrialDivider> dividers;
  for (SampleType& type : profile.sample_types) {
    const size_t index = dividers.size();
    Table<RunId, double> divisors(profile.runs.size());
    for (const Trial& trial : trials) {
      // -mean divides one sum by another, which needs no help.
      divisors[trial.run] = options.mean ? 1 : counts[trial.side] * trial.divisor(type);
    }
    const int added = decimals_to_add(profile, index, divisors);
    type.decimals += added;
    dividers.emplace_back(
        profile, std::move(divisors), std::pow(10.0, added),
        type.is_gauge ? peak_times(profile, index, range) : Table<RunId, int64_t>());
  }
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (size_t type = 0; type < dividers.size(); ++type) {
      chunk.values[type] = chunk.values[type].map(
          [&](int64_t value, size_t row) { return dividers[type].next(value, chunk.key(row)); });
    }
  });
  const auto all = std::count_if(profile.runs.begin(), profile.runs.end(),
                                 [](const Run& run) { return run.is_trial; });
  // The mean duration says nothing of one operation.
  profile.duration_nanos = is_per_operation(profile) ? 0 : profile.duration_nanos / all;
  if (!options.mean) profile.comments.push_back(describe_averaging(profile));
  for (Run& run : profile.runs) run = {run.name, run.side};
  return {};
}

CacheKey averaging_key(const Profile& profile, const Options& options) {
  return CacheKey("averaged", options.compare_runs, options.mean,
                  profile.censuses.empty() ? "" : options.time_range);
}

}  // namespace profscope
