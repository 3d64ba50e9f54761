#include "profile/formats/stack_tree.h"

namespace profscope {

TreeNode StackTree::child(TreeNode parent, LocationId frame) {
  return index_.find_or_add(
      hash_fields(parent, frame),
      [&](TreeNode node) { return nodes_[node].parent == parent && nodes_[node].frame == frame; },
      [&] {
        return nodes_.add({parent, frame});
      });
}

Result<StackId> StackTree::stack(TreeNode node) {
  if (nodes_[node].stack != kNone<StackId>) return nodes_[node].stack;
  locations_.clear();
  for (TreeNode at = node; at != TreeNode::kRoot; at = parent(at)) locations_.push_back(frame(at));
  TRY(budget_.spend(locations_.size()));
  // A recursion n deep with a sample at each level is a small tree, but n * n / 2 frames.
  constexpr int64_t kDeep = 1000;
  if (const int64_t depth = std::ssize(locations_); depth > kDeep) deep_frames_ += depth;
  if (deep_frames_ > max_deep_frames_) {
    return over_limit(fmt::format("the number of frames in stacks over {} deep", kDeep),
                      "max_deep_frames", max_deep_frames_);
  }
  return nodes_[node].stack = builder_.profile().stacks.add(locations_);
}

}  // namespace profscope
