// Turns stacks in time order into boxes: a frame's box goes on while the stacks keep it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/query/names/nodes.h"

namespace profscope {

class FlameChart {
 public:
  struct Box {
    int64_t start = 0;
    int64_t end = 0;
    NodeId node{};
    uint32_t depth = 0;
    bool may_be_several = false;  // it goes on across stacks that were left out and may lack it
  };

  // `frames` is leaf first. Unless it `follows_on` from the stack before, every box begins anew.
  // If stacks between the two were left out, all had this one's `steady_depth` outermost frames.
  void add(std::span<const Frame> frames, int64_t start, int64_t end, bool follows_on,
           size_t steady_depth = SIZE_MAX) {
    const auto node_at = [&](size_t depth) { return frames[frames.size() - 1 - depth].node(); };
    size_t depth = 0;
    while (follows_on && depth < open_.size() && depth < frames.size() &&
           boxes_[open_[depth]].node == node_at(depth)) {
      Box& box = boxes_[open_[depth]];
      box.end = end;
      box.may_be_several |= depth++ >= steady_depth;
    }
    for (open_.resize(depth); depth < frames.size(); ++depth) {
      open_.push_back(boxes_.size());
      boxes_.push_back({start, end, node_at(depth), static_cast<uint32_t>(depth)});
    }
  }

  // By start, each before those within it.
  const std::vector<Box>& boxes() const { return boxes_; }

 private:
  std::vector<Box> boxes_;
  std::vector<size_t> open_;  // by depth
};

}  // namespace profscope
