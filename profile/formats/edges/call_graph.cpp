#include "profile/formats/edges/call_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace profscope {
namespace {

ListTable<CallNode, uint32_t> edges_by_caller(const CallGraph& graph) {
  const auto is_kept = [](const CallGraph::Edge& edge) { return edge.from != edge.to; };
  ListTable<CallNode, uint32_t> lists;
  lists.offsets.resize(graph.node_count + 1);
  for (const CallGraph::Edge& edge : graph.edges)
    lists.offsets[index_of(edge.from)] += is_kept(edge);
  // Each offset starts at the end of its list, which is filled backwards.
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.items.resize(lists.offsets.back());
  for (uint32_t index = 0; index < graph.edges.size(); ++index) {
    const CallGraph::Edge& edge = graph.edges[index];
    if (is_kept(edge)) lists.items[--lists.offsets[index_of(edge.from)]] = index;
  }
  const std::vector<int64_t>& costs = graph.costs.front();
  for (size_t node = 0; node < graph.node_count; ++node) {
    std::sort(
        lists.items.begin() + lists.offsets[node], lists.items.begin() + lists.offsets[node + 1],
        [&](uint32_t a, uint32_t b) { return std::pair(costs[a], b) > std::pair(costs[b], a); });
  }
  return lists;
}

// First come the functions with the most cost that no caller explains: where the program began.
std::vector<CallNode> likely_roots_first(const CallGraph& graph) {
  Table<CallNode, double> unexplained(graph.node_count);
  for (size_t index = 0; index < graph.edges.size(); ++index) {
    const CallGraph::Edge& edge = graph.edges[index];
    const auto cost = static_cast<double>(graph.costs.front()[index]);
    unexplained[edge.from] += cost;
    if (edge.is_call()) unexplained[edge.to] -= cost;
  }
  std::vector<CallNode> nodes;
  for (const CallNode node : unexplained.ids()) nodes.push_back(node);
  std::ranges::stable_sort(nodes, std::greater(), [&](CallNode node) { return unexplained[node]; });
  return nodes;
}

}  // namespace

// Tarjan's search for strongly connected components, with a stack of its own.
CallOrder::CallOrder(const CallGraph& graph)
    : edges_from(edges_by_caller(graph)), group_of(graph.node_count, kNone<CallGroup>) {
  struct Visit {
    CallNode node;
    uint32_t earliest;  // the lowest number that it leads back to
    size_t next_edge = 0;
  };
  Table<CallNode, uint32_t> numbers(graph.node_count);  // from 1, in the order of the visits
  uint32_t count = 0;
  std::vector<Visit> path;
  std::vector<CallNode> ungrouped;
  const auto enter = [&](CallNode node) { path.push_back({node, numbers[node] = ++count}); };
  const auto leave = [&] {
    const Visit visit = path.back();
    path.pop_back();
    ungrouped.push_back(visit.node);
    if (visit.earliest < numbers[visit.node]) {
      path.back().earliest = std::min(path.back().earliest, visit.earliest);
      return;
    }
    for (; !ungrouped.empty() && numbers[ungrouped.back()] >= visit.earliest;
         ungrouped.pop_back()) {
      groups.items.push_back(ungrouped.back());
      group_of[ungrouped.back()] = id_at<CallGroup>(groups.size());
    }
    groups.close_row();
  };
  for (const CallNode root : likely_roots_first(graph)) {
    if (numbers[root] == 0) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_edge == edges_from[visit.node].size()) {
        leave();
        continue;
      }
      const CallGraph::Edge& edge = graph.edges[edges_from[visit.node][visit.next_edge++]];
      if (!edge.is_call() || group_of[edge.to] != kNone<CallGroup>) continue;
      if (numbers[edge.to] == 0) {
        enter(edge.to);
      } else {
        visit.earliest = std::min(visit.earliest, numbers[edge.to]);
      }
    }
  }
}

void share_costs_by_count(CallGraph& graph, size_t type) {
  const CallOrder order(graph);
  std::vector<int64_t>& costs = graph.costs[type];
  std::vector<CallNode> callees_first;
  for (const CallGroup group : order.groups.ids()) {
    callees_first.insert(callees_first.end(), order.groups[group].rbegin(),
                         order.groups[group].rend());
  }
  struct Unshared {
    __int128 cost = 0;
    __int128 count = 0;
    bool has_own_cost = false;
    bool is_passed = false;
  };
  Table<CallNode, Unshared> unshared(graph.node_count);
  for (const CallNode node : callees_first) {
    for (const uint32_t index : order.edges_from[node]) {
      const CallGraph::Edge& edge = graph.edges[index];
      unshared[node].has_own_cost |= !edge.is_call();
      if (!edge.is_call()) continue;
      if (!unshared[edge.to].is_passed) costs[index] = 0;  // it closes a cycle
      unshared[edge.to].count += costs[index];
    }
    unshared[node].is_passed = true;
  }
  for (const CallNode node : callees_first) {
    for (const uint32_t index : order.edges_from[node]) {
      const CallGraph::Edge& edge = graph.edges[index];
      if (edge.is_call() && costs[index] > 0 && !unshared[edge.to].has_own_cost) {
        Unshared& callee = unshared[edge.to];
        const int64_t count = costs[index];
        costs[index] =
            static_cast<int64_t>(std::min<__int128>(callee.cost, INT64_MAX) * count / callee.count);
        callee.cost -= costs[index];
        callee.count -= count;
      }
      unshared[node].cost += costs[index];
    }
  }
}

}  // namespace profscope
