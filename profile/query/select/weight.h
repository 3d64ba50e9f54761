#pragma once

#include <cmath>
#include <cstdint>

#include "profile/model/profile.h"

namespace profscope {

// A sum, and what -mean divides it by.
struct Weight {
  int64_t sum = 0;
  int64_t divisor = 0;

  int64_t value() const { return divisor == 0 ? sum : sum / divisor; }
  bool operator==(const Weight&) const = default;
  Weight& operator+=(const Weight& other) {
    sum += other.sum;
    divisor += other.divisor;
    return *this;
  }
};

struct SideWeights : BySide<Weight> {
  // As in pprof, the divisor is a difference too.
  Weight net() const { return {after.sum - before.sum, after.divisor - before.divisor}; }
};

// The magnitude of `fraction` of `total`, rounded down.
inline int64_t fraction_of(int64_t total, double fraction) {
  const double part = std::abs(static_cast<double>(total) * fraction);
  return part < 0x1p63 ? static_cast<int64_t>(part) : INT64_MAX;
}

}  // namespace profscope
