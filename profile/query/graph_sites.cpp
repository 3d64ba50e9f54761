#include "profile/query/graph_sites.h"

#include <memory>
#include <utility>

#include "profile/query/node_keys.h"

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
    : sites_(sites), roles_(std::move(roles)) {
  NodeMarks watched(sites.selection().nodes().size());
  for (const SiteId site : roles_.ids()) {
    if (roles_[site] == SiteRole::kWatched) watched[sites.node(site)] = 1;
  }
  watched_locations_ = locations_with(watched, sites.selection());
}

std::span<const Frame> PathWalker::site_frames(const SelectedSample& sample,
                                               Scratch& scratch) const {
  const size_t depth = sites_.selection().frames(sample, scratch.frames).size();
  SiteId site = kNone<SiteId>;
  for (size_t i = sites_.is_tree() ? depth : 0; i-- > 0;) {
    Frame& frame = scratch.frames[i];
    site = sites_.below(site, frame.node());
    frame = {id_at<NodeId>(index_of(site)), frame.inlined()};
  }
  return std::span(scratch.frames).first(depth);
}

std::span<const uint32_t> PathWalker::kept_positions(std::span<const Frame> frames,
                                                     Scratch& scratch) const {
  if (scratch.kept.size() < frames.size()) scratch.kept.resize(2 * frames.size());
  // Roles follow no pattern that a branch predictor could learn, so they are used as numbers.
  const SiteRole* const roles = std::to_address(roles_.begin());
  uint32_t* const kept = scratch.kept.data();
  size_t count = 0;
  for (size_t i = frames.size(); i-- > 0;) {
    kept[count] = static_cast<uint32_t>(i);
    count += static_cast<size_t>(roles[index_of(frames[i].node())] != SiteRole::kDropped);
  }
  return {kept, count};
}

SiteId PathWalker::leaf(const SelectedSample& sample, Scratch& scratch) const {
  if (sites_.is_tree()) {
    const std::span<const Frame> frames = site_frames(sample, scratch);
    return frames.empty() ? kNone<SiteId> : site_of(frames.front().node());
  }
  for (const LocationId location : sample.stack()) {
    const FramePair pair = sites_.selection().node_table.pairs[location];
    if (pair.count() != 0) return site_of(pair.first().node());
  }
  return kNone<SiteId>;
}

PairTotals::Entry& PairTotals::add_entry(uint64_t hash, uint32_t first, uint32_t second) {
  const auto place = static_cast<uint32_t>(entries_.size());
  index_.find_or_add(
      hash, [](uint32_t) { return false; }, [&] { return place; });
  return entries_.emplace_back(Entry{first, second, {}, 0, 0});
}

void PairTotals::absorb(const PairTotals& other) {
  for (const Entry& theirs : other.entries_) {
    Entry& ours = entry(theirs.first, theirs.second);
    ours.weight += theirs.weight;
    ours.marks |= theirs.marks;
  }
}

}  // namespace profscope
