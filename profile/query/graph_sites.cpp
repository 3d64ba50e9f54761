#include "profile/query/graph_sites.h"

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
  if (!is_tree_) return site_of(node);
  return branch_index_.find(hash_fields(caller, node), [&](SiteId id) {
    return branches_[id] == Branch{caller, node};
  });
}

PathWalker::PathWalker(const Sites& sites, Table<SiteId, SiteRole> roles)
    : sites_(sites),
      roles_(std::move(roles)),
      by_location_(!sites.is_tree() && !sites.selection().collapse_recursion) {
  if (!by_location_) return;
  const auto& frames = sites.selection().node_table.frames;
  is_watched_.resize(frames.size());
  for (const LocationId location : frames.ids()) {
    for (const Frame frame : frames[location]) {
      if (roles_[site_of(frame.node())] == SiteRole::kWatched) is_watched_[location] = 1;
    }
  }
}

std::span<const Arrival> PathWalker::arrivals(const SelectedSample& sample,
                                              Scratch& scratch) const {
  scratch.arrivals.clear();
  if (by_location_) {
    walk_locations(sample, scratch);
  } else {
    walk_frames(sample, scratch);
  }
  return scratch.arrivals;
}

SiteId PathWalker::leaf(const SelectedSample& sample, Scratch& scratch) const {
  SiteId site = kNone<SiteId>;
  if (by_location_) {
    for (const LocationId location : sample.stack()) {
      const std::span<const Frame> frames = sites_.selection().node_table.frames[location];
      if (!frames.empty()) return site_of(frames[0].node());
    }
    return site;
  }
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  for (size_t i = frames.size(); i-- > 0;) site = sites_.below(site, frames[i].node());
  return site;
}

inline void PathWalker::step(Above& above, SiteId site, bool inlined,
                             std::vector<Arrival>& found) const {
  const SiteRole role = roles_[site];
  if (role == SiteRole::kWatched) found.push_back({site, above.site, inlined, above.gap});
  above = role == SiteRole::kDropped ? Above{above.site, true} : Above{site, false};
}

inline PathWalker::Above PathWalker::above(std::span<const LocationId> callers) const {
  bool gap = false;
  for (const LocationId location : callers) {
    for (const Frame frame : sites_.selection().node_table.frames[location]) {
      const SiteId site = site_of(frame.node());
      if (roles_[site] != SiteRole::kDropped) return {site, gap};
      gap = true;
    }
  }
  return {};
}

void PathWalker::walk_frames(const SelectedSample& sample, Scratch& scratch) const {
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  SiteId site = kNone<SiteId>;
  Above kept;
  for (size_t i = frames.size(); i-- > 0;) {
    site = sites_.below(site, frames[i].node());
    step(kept, site, frames[i].inlined(), scratch.arrivals);
  }
}

// Most frames of a large profile are not watched, in no pattern that a branch predictor could
// learn, so a first loop with no branch finds the few locations that are worth a look.
void PathWalker::walk_locations(const SelectedSample& sample, Scratch& scratch) const {
  const std::span<const LocationId> stack = sample.stack();
  if (scratch.positions.size() < stack.size()) scratch.positions.resize(stack.size());
  const std::span<uint32_t> positions = scratch.positions;
  size_t count = 0;
  for (uint32_t position = sample.depth; position-- > 0;) {
    positions[count] = position;
    count += is_watched_[stack[position]];
  }

  Above kept;
  uint32_t previous = sample.depth;
  for (const uint32_t position : positions.first(count)) {
    if (position + 1 != previous) kept = above(stack.subspan(position + 1));
    previous = position;
    const std::span<const Frame> frames = sites_.selection().node_table.frames[stack[position]];
    for (size_t i = frames.size(); i-- > 0;) {
      step(kept, site_of(frames[i].node()), frames[i].inlined(), scratch.arrivals);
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
