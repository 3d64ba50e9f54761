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
  return nodes_[node].stack = builder_.profile().stacks.add(locations_);
}

}  // namespace profscope
