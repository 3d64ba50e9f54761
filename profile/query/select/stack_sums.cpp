#include "profile/query/select/stack_sums.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace profscope {

size_t StackSums::bytes() const {
  size_t sum = 0;
  for (const Side side : kSides) {
    sum += values[side].bytes() + divisors[side].bytes() + magnitudes[side].bytes();
  }
  return sum;
}

StackSums sum_by_stack(const Profile& profile, const SampleFilter& filter, size_t type, bool mean,
                       const Environment& environment) {
  const auto sum = [&](size_t column, auto measure) {
    const auto own_stack = [](StackId stack, LabelSetId) { return stack; };
    return sum_samples<StackId>(profile, filter, column, profile.stacks.size(), own_stack, measure,
                                environment);
  };
  const auto as_it_is = [](int64_t value) { return value; };
  const bool has_negatives =
      std::any_of(profile.chunks.begin(), profile.chunks.end(),
                  [&](const auto& chunk) { return chunk->values[type].min() < 0; });
  StackSums sums{sum(type, as_it_is)};
  if (mean) sums.divisors = sum(0, as_it_is);
  if (has_negatives) sums.magnitudes = sum(type, [](int64_t value) { return std::abs(value); });
  for (const Side side : kSides) {
    const auto total = [&](const StackSums::Sums& of) {
      return std::accumulate(of[side].begin(), of[side].end(), int64_t{0});
    };
    const int64_t value = total(sums.values);
    sums.total[side] = {{value, total(sums.divisors)},
                        has_negatives ? total(sums.magnitudes) : value};
  }
  return sums;
}

}  // namespace profscope
