#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "profile/base/result.h"
#include "profile/formats/stack_tree.h"

namespace profscope {

// The stack that a thread's opening and closing events make, even if some are lost or misplaced.
class OpenFrames {
 public:
  explicit OpenFrames(StackTree& tree) : tree_(tree) {}

  void open(LocationId frame);
  // Also closes the frames inside `frame`. An error says what was out of order.
  Status close(LocationId frame);
  void time_has_passed();

  TreeNode innermost() const { return innermost_; }

 private:
  LocationId pop();

  StackTree& tree_;
  TreeNode innermost_ = TreeNode::kRoot;
  std::unordered_map<LocationId, int64_t> counts_;  // of each frame in the stack
  // Closed with an outer frame at this instant. Their own events may still follow.
  std::unordered_multiset<LocationId> closed_early_;
};

}  // namespace profscope
