#include "profile/query/graph_sites.h"

#include <memory>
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
    : sites_(sites), roles_(std::move(roles)) {}

std::span<const Arrival> PathWalker::arrivals(const SelectedSample& sample,
                                              Scratch& scratch) const {
  const auto depth =
      static_cast<uint32_t>(sites_.selection().frames(sample, scratch.frames).size());
  Frame* const frames = scratch.frames.data();
  if (sites_.is_tree()) {  // from here on, a frame's node stands for its site
    SiteId site = kNone<SiteId>;
    for (uint32_t i = depth; i-- > 0;) {
      site = sites_.below(site, frames[i].node());
      frames[i] = {id_at<NodeId>(index_of(site)), frames[i].inlined()};
    }
  }
  if (scratch.kept.size() < depth) {
    scratch.kept.resize(size_t{2} * depth);
    scratch.arrivals.resize(size_t{2} * depth);
  }

  // Roles follow no pattern that a branch predictor could learn, so they are used as numbers.
  const SiteRole* const roles = std::to_address(roles_.begin());
  uint32_t* const kept = scratch.kept.data();
  size_t kept_count = 0;
  for (uint32_t i = depth; i-- > 0;) {
    kept[kept_count] = i;
    kept_count += static_cast<size_t>(roles[index_of(frames[i].node())] != SiteRole::kDropped);
  }
  Arrival* const found = scratch.arrivals.data();
  size_t count = 0;
  SiteId caller = kNone<SiteId>;
  uint32_t caller_position = depth;
  for (const uint32_t position : std::span(kept, kept_count)) {
    const Frame frame = frames[position];
    const SiteId site = site_of(frame.node());
    found[count] = {site, std::exchange(caller, site), frame.inlined(),
                    std::exchange(caller_position, position) != position + 1};
    count += static_cast<size_t>(roles[index_of(site)] == SiteRole::kWatched);
  }
  return {found, count};
}

SiteId PathWalker::leaf(const SelectedSample& sample, Scratch& scratch) const {
  SiteId site = kNone<SiteId>;
  if (!sites_.is_tree()) {
    for (const LocationId location : sample.stack()) {
      const FramePair pair = sites_.selection().node_table.pairs[location];
      if (pair.count != 0) return site_of(pair.first.node());
    }
    return site;
  }
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  for (size_t i = frames.size(); i-- > 0;) site = sites_.below(site, frames[i].node());
  return site;
}

void PairTotals::absorb(const PairTotals& other) {
  for (const Entry& theirs : other.entries_) {
    Entry& ours = entry(theirs.first, theirs.second);
    ours.weight += theirs.weight;
    ours.marks |= theirs.marks;
  }
}

}  // namespace profscope
