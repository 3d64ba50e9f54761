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
    : sites_(sites), roles_(std::move(roles)) {}

std::span<const Arrival> PathWalker::arrivals(const SelectedSample& sample,
                                              Scratch& scratch) const {
  const std::span<const Frame> frames = sites_.selection().frames(sample, scratch.frames);
  if (scratch.arrivals.size() < frames.size()) scratch.arrivals.resize(2 * frames.size());
  Arrival* const found = scratch.arrivals.data();
  const SiteRole* const roles = &*roles_.begin();
  const bool is_tree = sites_.is_tree();
  size_t count = 0;
  SiteId site = kNone<SiteId>;
  uint32_t above = index_of(site);  // the lowest kept site so far
  bool gap = false;
  // Roles follow no pattern that a branch predictor could learn, so they are used as numbers.
  for (size_t i = frames.size(); i-- > 0;) {
    site = is_tree ? sites_.below(site, frames[i].node()) : site_of(frames[i].node());
    const SiteRole role = roles[index_of(site)];
    found[count] = {site, id_at<SiteId>(above), frames[i].inlined(), gap};
    count += static_cast<size_t>(role == SiteRole::kWatched);
    gap = role == SiteRole::kDropped;
    above ^= (above ^ index_of(site)) & (static_cast<uint32_t>(gap) - 1);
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
