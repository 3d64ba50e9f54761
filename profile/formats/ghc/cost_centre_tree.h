// What the text and JSON forms of a .prof file share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/formats/checks.h"
#include "profile/formats/read.h"
#include "profile/model/builder.h"

namespace profscope {

// A node's own costs, without its children's.
struct NodeCosts {
  int64_t ticks = 0;
  int64_t bytes = 0;
  int64_t entries = 0;
};

// Takes the nodes of a cost-centre tree, each before its children, and writes them as samples.
class CostCentreTree {
 public:
  CostCentreTree(ProfileBuilder& builder, const Limits& limits);

  // The profile's period must be set to the length of a tick.
  Status add(size_t depth, LocationId frame, const NodeCosts& costs);
  // The greatest depth that the next node may have.
  size_t depth() const { return path_.size(); }

 private:
  ProfileBuilder& builder_;
  StackBudget budget_;
  std::vector<LocationId> path_;  // root first
  std::vector<LocationId> stack_;
};

Result<Profile> read_json_prof(Input& input, const ReadOptions& options);

}  // namespace profscope
