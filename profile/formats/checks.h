// The limits that hold for a profile of any format. See docs/limits.md.
#pragma once

#include <cstddef>
#include <cstdint>

#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Checks the limits, and that no sum of values and no difference of times can overflow. A reader
// checks a limit itself where it can name the place or stop early; this covers the rest.
Status check_profile(const Profile& profile, const Limits& limits);

// For a format that names a stack in a few bytes, as a call tree does. The model spells out each
// distinct stack, so a small file could ask for terabytes: they count towards -max_input_size.
class StackBudget {
 public:
  explicit StackBudget(const Limits& limits) : limits_(limits) {}

  Status spend(size_t depth);

 private:
  Limits limits_;
  uint64_t bytes_ = 0;
};

}  // namespace profscope
