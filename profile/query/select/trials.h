// Runs that repeat the same work. A side's value is the mean of its trials.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query_cache.h"

namespace profscope {

struct Trial {
  RunId run{};
  Side side = Side::kAfter;  // before -swap
  double operations = 1;

  // What its values of that type are divided by.
  double divisor(const SampleType& type) const;
};

// Those that count under -compare_runs, in the order in which they were given.
Result<std::vector<Trial>> trials_of(const Profile& profile, const Options& options);

// Whether each trial has a count of operations.
bool is_per_operation(const Profile& profile);
// The same, and false for memory in use, which does not add up over operations.
bool is_per_operation(const Profile& profile, const SampleType& type);

// Fails on options that need trials in a profile with none, and the reverse.
Status check_trial_options(const Profile& profile, const Options& options);

// Divides the samples so that the sum of a side is the mean of its trials, and adds the decimals
// that this takes. Of a gauge, only one census of each trial keeps its values. The rows stay in
// their places, so statistics can read what was recorded.
Status average_trials(Profile& profile, const Options& options);

// The options that average_trials reads.
CacheKey averaging_key(const Profile& profile, const Options& options);

}  // namespace profscope
