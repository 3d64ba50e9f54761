#include "profile/query/graph/call_walker.h"

#include <utility>

#include "profile/base/blocks.h"

namespace profscope {

CallWalker::CallWalker(const Sites& sites, Table<SiteId, SiteRole> roles, Executor& executor)
    : sites_(sites), roles_(std::move(roles)) {
  if (sites.is_tree() || sites.selection().collapse_recursion) return;
  const ListTable<LocationId, Frame>& frames = sites.selection().node_table.frames;
  passages_.resize(frames.size());
  for_each_in_blocks(executor, frames.size(), 8192, [&](size_t at) {
    passages_[id_at<LocationId>(at)] = passage_of(frames[id_at<LocationId>(at)]);
  });
}

// Appends after `last`, and returns the new last. It writes one hop for each frame, kept or not:
// roles follow no pattern that a branch predictor could learn.
inline Hop* CallWalker::add_hops(std::span<const Frame> frames, Hop* last) const {
  for (const Frame frame : frames) {
    const bool is_kept = roles_[site_of(frame.node())] != SiteRole::kDropped;
    last[0].bits |= is_kept ? 0 : Hop::kAfterGap;
    last[1] = {index_of(frame.node()) << 2 | (frame.inlined() ? 0 : Hop::kCalled)};
    last += is_kept ? 1 : 0;
  }
  return last;
}

CallWalker::Passage CallWalker::passage_of(std::span<const Frame> frames) const {
  if (frames.size() > 2) return {.count = Passage::kLong};
  std::array<Hop, 3> hops{};
  const auto count = static_cast<uint8_t>(add_hops(frames, hops.data()) - hops.data());
  return {{hops[1], hops[2]}, count, static_cast<uint8_t>(hops[0].bits)};
}

std::span<const Hop> CallWalker::hops_of(const SelectedSample& sample, Scratch& scratch) const {
  // The first hop stands for what lies below the leaf.
  size_t room = 1;
  const auto add_room = [&](size_t count, size_t last) {
    if (room += count; scratch.hops.size() < room) scratch.hops.resize(2 * room);
    return scratch.hops.data() + last;
  };
  if (passages_.empty()) {
    const std::span<const Frame> frames = sites_.frames(sample, scratch.frames);
    Hop* const below = add_room(frames.size(), 0);
    return {below + 1, add_hops(frames, below) + 1};
  }
  Hop* last = add_room(size_t{2} * sample.depth, 0);
  const Passage* const passages = std::to_address(passages_.begin());
  for (const LocationId location : sample.stack()) {
    const Passage passage = passages[index_of(location)];
    const size_t count = passage.count;
    if (count == Passage::kLong) [[unlikely]] {
      const std::span<const Frame> frames = sites_.selection().node_table.frames[location];
      last = add_hops(frames, add_room(frames.size(), last - scratch.hops.data()));
      continue;
    }
    last[0].bits |= passage.marks_below;
    last[1] = passage.hops[0];
    last[2] = passage.hops[1];
    last += count;
  }
  return {scratch.hops.data() + 1, last + 1};
}

}  // namespace profscope
