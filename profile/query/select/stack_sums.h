// The samples that pass a filter, added up by stack: the input of every view with no time axis.
#pragma once

#include <cstddef>
#include <cstdint>

#include "profile/query/select/sample_filter.h"
#include "profile/query/select/weight.h"

namespace profscope {

struct SideTotal {
  Weight weight;
  int64_t magnitude = 0;  // the sum of the samples' absolute values

  SideTotal& operator+=(const SideTotal& other) {
    weight += other.weight;
    magnitude += other.magnitude;
    return *this;
  }
};

struct StackSums {
  using Sums = BySide<Table<StackId, int64_t>>;  // an empty table stands for zeros

  Sums values;
  Sums divisors;    // only under -mean
  Sums magnitudes;  // only if a value is negative
  BySide<SideTotal> total;

  SideTotal at(StackId stack, Side side) const {
    if (values[side].empty()) return {};
    const int64_t value = values[side][stack];
    return {{value, divisors[side].empty() ? 0 : divisors[side][stack]},
            magnitudes[side].empty() ? value : magnitudes[side][stack]};
  }
  SideWeights weights(StackId stack) const {
    return {{at(stack, Side::kAfter).weight, at(stack, Side::kBefore).weight}};
  }
  // True also where its samples cancel out.
  bool has_weight(StackId stack) const {
    const SideTotal after = at(stack, Side::kAfter);
    const SideTotal before = at(stack, Side::kBefore);
    return (after.magnitude | after.weight.divisor | before.magnitude | before.weight.divisor) != 0;
  }
  size_t bytes() const;
};

StackSums sum_by_stack(const Profile& profile, const SampleFilter& filter, size_t type, bool mean,
                       const Environment& environment);

}  // namespace profscope
