// -normalize. It scales sums, never samples: rounding each of those would lose the small ones.
#pragma once

#include <cstdint>

#include "profile/model/edit.h"
#include "profile/query/select/weight.h"

namespace profscope {

// What the "after" side is multiplied by to have the total of the "before" side.
struct Normalization {
  double factor = 1;
  double divisor_factor = 1;  // under -mean

  // No more than the other side's total, so it cannot overflow.
  int64_t operator()(int64_t after) const {
    if (factor != 1) scale_exactly(after, factor);
    return after;
  }
  SideWeights operator()(SideWeights weights) const {
    weights.after = {(*this)(weights.after.sum),
                     Normalization{divisor_factor}(weights.after.divisor)};
    return weights;
  }
};

// For the outputs that list samples one by one, in pprof's signs. It scales the running sum and
// gives out the steps, so that the values still add up.
class SignedValues {
 public:
  explicit SignedValues(Normalization normalization) : normalization_(normalization) {}

  int64_t next(Side side, int64_t value) {
    if (side == Side::kBefore) return -value;
    const int64_t so_far = normalization_(sum_);
    return normalization_(sum_ += value) - so_far;
  }

 private:
  Normalization normalization_;
  int64_t sum_ = 0;
};

}  // namespace profscope
