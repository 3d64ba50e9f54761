#include "profile/query/graph/graph_sites.h"

namespace profscope {

Result<Sites> Sites::of(const Query& query, const Selection& selection, bool call_tree) {
  Sites sites(selection, call_tree);
  if (call_tree) {
    sites.grow_tree(query.environment);
  } else {
    TRY_ASSIGN(sites.rows_, top_rows(query, selection));
  }
  if (query.environment.cancelled()) return cancelled_error();
  return sites;
}

void Sites::grow_tree(Environment environment) {
  environment.executor = &serial_executor();
  Table<SiteId, SideTotals> totals;
  const auto add_stack = [&](std::vector<Frame>& scratch, StackId stack) {
    const std::span<const Frame> frames = selection_.frames(stack, scratch);
    const SideWeights weights = selection_.sums->weights(stack);
    SiteId site = kNone<SiteId>;
    for (size_t i = frames.size(); i-- > 0;) {
      const Branch branch{site, frames[i].node()};
      site = branch_index_.find_or_add(
          hash_fields(branch.caller, branch.node),
          [&](SiteId id) { return branches_[id] == branch; },
          [&] {
            totals.add({});
            return branches_.add(branch);
          });
      totals[site].cum += weights;
      if (i == 0) totals[site].flat += weights;
    }
  };
  selection_.for_each_stack(
      environment, [] { return std::vector<Frame>(); }, add_stack);
  for (const SiteId site : totals.ids()) {
    rows_.push_back({branches_[site].node, index_of(site), selection_.net(totals[site].flat),
                     selection_.net(totals[site].cum)});
  }
}

std::span<const Frame> Sites::frames(StackId stack, std::vector<Frame>& scratch) const {
  const size_t depth = selection_.frames(stack, scratch).size();
  SiteId site = kNone<SiteId>;
  for (size_t i = is_tree_ ? depth : 0; i-- > 0;) {
    const Branch branch{site, scratch[i].node()};
    site = branch_index_.find(hash_fields(branch.caller, branch.node),
                              [&](SiteId id) { return branches_[id] == branch; });
    scratch[i] = {id_at<NodeId>(index_of(site)), scratch[i].inlined()};
  }
  return std::span(scratch).first(depth);
}

}  // namespace profscope
