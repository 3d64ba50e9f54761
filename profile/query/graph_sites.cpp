#include "profile/query/graph_sites.h"

#include <algorithm>
#include <utility>

namespace profscope {

Sites::Sites(const Selection& selection, Executor& executor, bool call_tree)
    : selection_(selection), is_tree_(call_tree) {
  if (!call_tree) {
    totals_ = node_totals(selection, executor);
    return;
  }
  std::vector<Frame> scratch;
  for (const SelectedPart& part : selection.parts) {
    for_each_weighted(selection, part, [&](const SelectedSample& sample, const Weight& weight) {
      add_to_tree(selection.frames(sample, scratch), weight);
    });
  }
}

void Sites::add_to_tree(std::span<const Frame> frames, const Weight& weight) {
  SiteId site = kNone<SiteId>;
  for (size_t i = frames.size(); i-- > 0;) {
    const Branch branch{site, frames[i].node()};
    site = branch_index_.find_or_add(
        hash_fields(branch.caller, branch.node), [&](SiteId id) { return branches_[id] == branch; },
        [&] {
          totals_.add({});
          return branches_.add(branch);
        });
    NodeTotal& total = totals_[id_at<NodeId>(index_of(site))];
    total.cum += weight;
    if (i == 0) total.flat += weight;
  }
}

SiteId Sites::below(SiteId caller, NodeId node) const {
  if (!is_tree_) return id_at<SiteId>(index_of(node));
  return branch_index_.find(hash_fields(caller, node), [&](SiteId id) {
    return branches_[id] == Branch{caller, node};
  });
}

PathWalker::PathWalker(const Sites& sites, Table<SiteId, uint8_t> kept)
    : sites_(sites),
      kept_(std::move(kept)),
      by_location_(!sites.is_tree() && !sites.selection().collapse_recursion) {
  if (!by_location_) return;
  const auto& frames = sites.selection().node_table.frames;
  const auto is_kept = [&](Frame frame) { return kept_[id_at<SiteId>(index_of(frame.node()))]; };
  is_visited_.reserve(frames.size());
  for (const LocationId location : frames.ids()) {
    const std::span<const Frame> own = frames[location];
    is_visited_.add(own.empty() || std::any_of(own.begin(), own.end(), is_kept));
  }
}

std::span<const PathStep> PathWalker::path(const SelectedSample& sample, Scratch& scratch) const {
  scratch.steps.clear();
  if (by_location_) {
    walk_locations(sample, scratch);
  } else {
    walk_frames(sample, scratch);
  }
  return scratch.steps;
}

SiteId PathWalker::leaf(const SelectedSample& sample, Scratch& scratch) const {
  SiteId site = kNone<SiteId>;
  if (by_location_) {
    for (const LocationId location : sample.stack()) {
      const std::span<const Frame> frames = sites_.selection().node_table.frames[location];
      if (!frames.empty()) return sites_.below(site, frames[0].node());
    }
    return site;
  }
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  for (size_t i = frames.size(); i-- > 0;) site = sites_.below(site, frames[i].node());
  return site;
}

void PathWalker::walk_frames(const SelectedSample& sample, Scratch& scratch) const {
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  SiteId site = kNone<SiteId>;
  bool gap = false;
  for (size_t i = frames.size(); i-- > 0;) {
    site = sites_.below(site, frames[i].node());
    if (kept_[site]) scratch.steps.push_back({site, frames[i].inlined(), gap});
    gap = !kept_[site];
  }
}

// Most frames of a large profile are trimmed away, in no pattern that a branch predictor could
// learn, so a first loop with no branch finds the few locations that are worth a look.
void PathWalker::walk_locations(const SelectedSample& sample, Scratch& scratch) const {
  if (scratch.positions.size() < sample.depth) scratch.positions.resize(sample.depth);
  uint32_t* const positions = scratch.positions.data();
  const LocationId* const stack = sample.leaf;
  uint32_t count = 0;
  for (uint32_t position = sample.depth; position-- > 0;) {
    positions[count] = position;
    count += is_visited_[stack[position]];
  }

  const auto& frames_of = sites_.selection().node_table.frames;
  uint32_t previous = sample.depth;
  bool gap = false;
  for (const uint32_t position : std::span(positions, count)) {
    gap |= position + 1 != std::exchange(previous, position);
    const std::span<const Frame> frames = frames_of[stack[position]];
    for (size_t i = frames.size(); i-- > 0;) {
      const auto site = id_at<SiteId>(index_of(frames[i].node()));
      if (kept_[site]) scratch.steps.push_back({site, frames[i].inlined(), gap});
      gap = !kept_[site];
    }
  }
}

void PairTotals::absorb(const PairTotals& other) {
  for (const Entry& theirs : other.entries_) {
    Entry& ours = entry(theirs.first, theirs.second);
    ours.weight += theirs.weight;
    ours.marks |= theirs.marks;
  }
}

}  // namespace profscope
