#include "profile/query/graph/graph_sites.h"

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

std::span<const Frame> Sites::frames(const SelectedSample& sample,
                                     std::vector<Frame>& scratch) const {
  const size_t depth = selection_.frames(sample, scratch).size();
  SiteId site = kNone<SiteId>;
  for (size_t i = is_tree_ ? depth : 0; i-- > 0;) {
    const Branch branch{site, scratch[i].node()};
    site = branch_index_.find(hash_fields(branch.caller, branch.node),
                              [&](SiteId id) { return branches_[id] == branch; });
    scratch[i] = {id_at<NodeId>(index_of(site)), scratch[i].inlined()};
  }
  return std::span(scratch).first(depth);
}

SiteId Sites::leaf(const SelectedSample& sample, std::vector<Frame>& scratch) const {
  if (!is_tree_) return site_of(selection_.leaf(sample));
  const std::span<const Frame> all = frames(sample, scratch);
  return all.empty() ? kNone<SiteId> : site_of(all.front().node());
}

}  // namespace profscope
