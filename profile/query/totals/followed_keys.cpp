#include "profile/query/totals/followed_keys.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "profile/base/blocks.h"
#include "profile/query/options/granularity.h"
#include "profile/query/totals/node_totals.h"

namespace profscope {
namespace {

using NodesByKey = std::unordered_map<std::string_view, std::vector<NodeId>>;

// Gives each key that has no nodes yet those of `ours` that share a frame with its node in
// `theirs`.
void add_shared_nodes(const NodeTable& theirs, const NodeTable& ours, Executor& executor,
                      NodesByKey& found) {
  Table<NodeId, std::vector<NodeId>*> lists(theirs.nodes.size());
  for_each_in_blocks(executor, lists.size(), 2048, [&](size_t at) {
    const auto entry = found.find(node_key(theirs.nodes[id_at<NodeId>(at)].label()));
    if (entry != found.end() && entry->second.empty()) lists[id_at<NodeId>(at)] = &entry->second;
  });
  // The granularity renames frames, and removes none.
  for (size_t at = 0; at < theirs.frames.items.size(); ++at) {
    std::vector<NodeId>* list = lists[theirs.frames.items[at].node()];
    if (list != nullptr) list->push_back(ours.frames.items[at].node());
  }
}

}  // namespace

Result<std::vector<std::vector<NodeId>>> follow_keys(const Query& query, const Selection& selection,
                                                     std::span<const std::string_view> keys) {
  Executor& executor = *query.environment.executor;
  NodesByKey found;
  for (const std::string_view key : keys) found[key];
  const auto is_lost = [](const auto& entry) { return entry.second.empty(); };
  add_shared_nodes(*selection.node_table, *selection.node_table, executor, found);
  Query other = query;
  for (const std::string_view granularity : kGranularities) {
    for (const bool columns : {false, true}) {
      if ((columns && granularity != "lines") || std::none_of(found.begin(), found.end(), is_lost))
        continue;
      other.options.granularity = granularity;
      other.options.showcolumns = columns;
      TRY_ASSIGN(const Selection renamed, select_samples(other));
      add_shared_nodes(*renamed.node_table, *selection.node_table, executor, found);
    }
  }
  for (auto& [key, nodes] : found) {
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  }
  std::vector<std::vector<NodeId>> lists;
  lists.reserve(keys.size());
  for (const std::string_view key : keys) lists.push_back(found[key]);
  return lists;
}

Result<NodeMarks> follow_key(const Query& query, const Selection& selection, std::string_view key) {
  Executor& executor = *query.environment.executor;
  NodeMarks marks = mark_key(selection, executor, key);
  if (key.empty() || std::find(marks.begin(), marks.end(), 1) != marks.end()) return marks;
  TRY_ASSIGN(const auto lists, follow_keys(query, selection, {&key, 1}));
  if (lists.front().empty()) return marks;
  TRY_ASSIGN(const Shared<NodeTotals> totals, node_totals(query, selection));
  const auto weight = [&](NodeId node) {
    return std::abs((*totals)[node].cum.after.sum) + std::abs((*totals)[node].cum.before.sum);
  };
  const NodeId heaviest =
      *std::max_element(lists.front().begin(), lists.front().end(),
                        [&](NodeId a, NodeId b) { return weight(a) < weight(b); });
  return mark_key(selection, executor, node_key(selection.nodes()[heaviest].label()));
}

}  // namespace profscope
