// For the formats that have a call tree, or events that open and close frames. A sample names a
// node of this prefix tree, and each node's stack is spelled out only once.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/base/hash.h"
#include "profile/formats/checks.h"
#include "profile/model/builder.h"

namespace profscope {

enum class TreeNode : uint32_t { kRoot = 0 };  // the root has no frame

class StackTree {
 public:
  StackTree(ProfileBuilder& builder, const Limits& limits)
      : builder_(builder), budget_(limits), max_deep_frames_(limits.max_deep_frames) {}

  TreeNode child(TreeNode parent, LocationId frame);
  TreeNode parent(TreeNode node) const { return nodes_[node].parent; }
  LocationId frame(TreeNode node) const { return nodes_[node].frame; }
  // Fails past the limits.
  Result<StackId> stack(TreeNode node);

 private:
  struct Row {
    TreeNode parent = TreeNode::kRoot;
    LocationId frame = kNone<LocationId>;
    StackId stack = kNone<StackId>;
  };

  ProfileBuilder& builder_;
  StackBudget budget_;
  int64_t max_deep_frames_;
  int64_t deep_frames_ = 0;
  Table<TreeNode, Row> nodes_ = Table<TreeNode, Row>(1);
  HashIndex<TreeNode> index_;
  std::vector<LocationId> locations_;
};

}  // namespace profscope
