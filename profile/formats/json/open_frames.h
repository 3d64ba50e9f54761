#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// The stack that a thread's opening and closing events make, even if some are lost or misplaced.
class OpenFrames {
 public:
  void open(LocationId frame);
  // Also closes the frames inside `frame`. An error says what was out of order.
  Status close(LocationId frame);
  void time_has_passed();

  std::span<const LocationId> stack() const { return stack_; }  // root first

 private:
  LocationId pop();

  std::vector<LocationId> stack_;
  std::unordered_map<LocationId, int64_t> counts_;  // of each frame in the stack
  // Closed with an outer frame at this instant. Their own events may still follow.
  std::unordered_multiset<LocationId> closed_early_;
};

}  // namespace profscope
