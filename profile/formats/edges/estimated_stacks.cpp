// Turns a call graph into stacks, one sample type at a time. Cost flows from the roots down: each
// function divides the stacks that reach it among its edges, and gives each edge exactly its cost.
// So the sums are exact, and only which stack takes which edge is a guess.
#include <algorithm>
#include <span>
#include <utility>

#include "profile/formats/edges/call_graph.h"
#include "profile/formats/stack_tree.h"
#include "profile/model/estimates.h"

namespace profscope {
namespace {

// A stack is split in proportion to the edges only into parts of at least this share of the total,
// and only so often. The rest is handed out whole, which adds at most one stack for each edge.
constexpr int64_t kFinestShare = 10'000;
constexpr int64_t kMostSplits = 50'000;
// How often a stack may go round a recursion.
constexpr int kMostLaps = 8;

class StackEstimator {
 public:
  StackEstimator(const CallGraph& graph, const Limits& limits, ProfileBuilder& builder)
      : graph_(graph),
        order_(graph),
        builder_(builder),
        tree_(builder, limits),
        budget_(limits),
        bridge_(id_at<CallNode>(graph.node_count)),
        nodes_(graph.node_count + 1) {}

  Status add_samples(size_t type) {
    TRY(open_outlets(type));
    for (size_t group = order_.groups.size(); group-- > 0;) TRY(drain(id_at<CallGroup>(group)));
    // The samples of one type lie together, so the columns of the others take no room.
    std::vector<int64_t> values(type + 1);
    for (const TreeNode stack : spent_.ids()) {
      values[type] = std::exchange(spent_[stack], 0);
      if (values[type] == 0) continue;
      TRY_ASSIGN(const StackId id, tree_.stack(stack));
      builder_.add_sample({.stack = id}, values);
    }
    return {};
  }

 private:
  struct Flow {
    TreeNode stack;  // the callers
    int64_t cost;
  };
  // What an edge has yet to be given.
  struct Outlet {
    CallNode to;
    LocationId place;
    int64_t cost;
  };
  struct Node {
    std::vector<Flow> waiting;
    std::vector<Outlet> outlets;  // served from the back
    int64_t surplus = 0;
  };

  bool is_within(CallGroup group, const Outlet& outlet) const {
    return outlet.to == bridge_ ||
           (outlet.to != kNone<CallNode> && order_.group_of[outlet.to] == group);
  }

  Status check_magnitude(size_t type) const {
    __int128 sum = 0;
    for (const int64_t cost : graph_.costs[type]) sum += cost < 0 ? -__int128{cost} : cost;
    if (sum <= INT64_MAX) return {};
    return fail("the costs of {} add up to more than 64 bits can hold",
                builder_.profile().sample_types[type].type);
  }

  // A file that is cut off has calls that cost more than their callees; those are lowered.
  Status open_outlets(size_t type) {
    TRY(check_magnitude(type));
    Table<CallGroup, int64_t> unclaimed(order_.groups.size());
    int64_t total = 0;
    int64_t lowered = 0;
    for (const CallGroup group : order_.groups.ids()) {
      for (const CallNode node : order_.groups[group]) {
        std::vector<Outlet>& outlets = nodes_[node].outlets;
        for (const uint32_t index : order_.edges_from[node]) {
          const CallGraph::Edge& edge = graph_.edges[index];
          Outlet outlet{edge.to, edge.place, graph_.costs[type][index]};
          // A negative cost, as in a difference of two runs, gets no callers.
          if (outlet.cost < 0 && !edge.is_call()) TRY(send(TreeNode::kRoot, outlet, outlet.cost));
          if (outlet.cost <= 0) continue;
          if (!edge.is_call()) {
            total += outlet.cost;
          } else if (!is_within(group, outlet)) {
            int64_t& callee = unclaimed[order_.group_of[edge.to]];
            lowered += std::max<int64_t>(outlet.cost - callee, 0);
            outlet.cost = std::min(outlet.cost, callee);
            callee -= outlet.cost;
          }
          if (!is_within(group, outlet)) unclaimed[group] += outlet.cost;
          if (outlet.cost > 0) outlets.push_back(outlet);
        }
        // The outer call of a recursive function is the one that leads to the inner ones.
        std::ranges::reverse(outlets);
        if (order_.groups[group].size() > 1) {
          std::stable_partition(outlets.begin(), outlets.end(),
                                [&](auto& out) { return !is_within(group, out); });
        }
      }
    }
    if (type == 0 && lowered > total / 1000) {
      builder_.profile().notes.emplace_back(
          "some calls cost more than the functions that they call, and were lowered to match");
    }
    finest_part_ = std::max<int64_t>(total / kFinestShare, 1);
    splits_left_ = kMostSplits;
    return {};
  }

  // Passes on all that has reached the group.
  Status drain(CallGroup group) {
    const std::span<const CallNode> members = order_.groups[group];
    balance(group);
    if (members.size() == 1) return divide(members.front());
    for (int lap = 0; lap < kMostLaps + 2; ++lap) {
      if (lap == kMostLaps) {
        nodes_[bridge_].outlets.clear();
        for (const CallNode node : members) {
          std::erase_if(nodes_[node].outlets, [&](auto& out) { return is_within(group, out); });
        }
        balance(group);
      }
      for (const CallNode node : members) TRY(divide(node));
      TRY(divide(bridge_));
    }
    return {};
  }

  // Makes each member receive as much as it spends. The costs of recursive calls overlap and need
  // not add up, so what one member has too much goes through a frame named "(recursion)" to those
  // that have too little. What is still missing then had no caller: it begins a stack.
  void balance(CallGroup group) {
    const std::span<const CallNode> members = order_.groups[group];
    for (const CallNode node : members) {
      for (const Flow& flow : nodes_[node].waiting) nodes_[node].surplus += flow.cost;
      for (const Outlet& outlet : nodes_[node].outlets) {
        nodes_[node].surplus -= outlet.cost;
        if (is_within(group, outlet)) nodes_[outlet.to].surplus += outlet.cost;
      }
    }
    int64_t spare = 0;
    std::vector<std::pair<int64_t, CallNode>> needs;
    for (const CallNode node : members) {
      const int64_t surplus = std::exchange(nodes_[node].surplus, 0);
      if (surplus < 0) needs.emplace_back(-surplus, node);
      if (surplus <= 0) continue;
      spare += surplus;
      std::vector<Outlet>& outlets = nodes_[node].outlets;
      outlets.insert(
          std::ranges::find_if(outlets, [&](auto& out) { return is_within(group, out); }),
          {bridge_, graph_.edges[order_.edges_from[node].front()].place, surplus});
    }
    std::ranges::sort(needs);  // the largest is the likeliest root
    for (const auto& [need, node] : needs) {
      const int64_t bridged = std::min(need, spare);
      spare -= bridged;
      if (bridged > 0) nodes_[bridge_].outlets.push_back({node, bridge_frame(), bridged});
      if (bridged < need) nodes_[node].waiting.push_back({TreeNode::kRoot, need - bridged});
    }
  }

  LocationId bridge_frame() { return builder_.frame("(recursion)"); }

  // Sends the stacks that wait at a function along its edges.
  Status divide(CallNode node) {
    if (nodes_[node].waiting.empty()) return {};
    std::vector<Flow> flows = merged(std::exchange(nodes_[node].waiting, {}));
    int64_t total = 0;
    for (const Flow& flow : flows) total += flow.cost;
    std::vector<Outlet> outlets = take_outlets(nodes_[node].outlets, total);
    if (flows.size() > 1 && outlets.size() > 1) TRY(split_in_proportion(flows, outlets, total));
    auto outlet = outlets.begin();
    for (Flow& flow : flows) {
      while (flow.cost > 0) {
        while (outlet->cost == 0) ++outlet;
        const int64_t part = std::min(flow.cost, outlet->cost);
        flow.cost -= part;
        outlet->cost -= part;
        TRY(send(flow.stack, *outlet, part));
      }
    }
    return {};
  }

  // One flow for each stack. They are shuffled, or one caller's would all take the same edge.
  static std::vector<Flow> merged(std::vector<Flow> flows) {
    std::ranges::sort(flows, {},
                      [](const Flow& flow) { return index_of(flow.stack) * 0x9E3779B1U; });
    size_t last = 0;
    for (size_t next = 1; next < flows.size(); ++next) {
      if (flows[next].stack == flows[last].stack) {
        flows[last].cost += flows[next].cost;
      } else {
        flows[++last] = flows[next];
      }
    }
    flows.resize(last + 1);
    return flows;
  }

  static std::vector<Outlet> take_outlets(std::vector<Outlet>& outlets, int64_t cost) {
    std::vector<Outlet> taken;
    while (cost > 0) {
      Outlet& part = taken.emplace_back(outlets.back());
      part.cost = std::min(part.cost, cost);
      cost -= part.cost;
      if ((outlets.back().cost -= part.cost) == 0) outlets.pop_back();
    }
    return taken;
  }

  // Sends the large parts, and leaves the rest in `flows` and `outlets`.
  Status split_in_proportion(std::span<Flow> flows, std::span<Outlet> outlets, int64_t total) {
    if (total < finest_part_) return {};
    std::ranges::stable_sort(outlets, std::greater(), &Outlet::cost);
    const std::vector<Outlet> whole(outlets.begin(), outlets.end());
    for (Flow& flow : flows) {
      const __int128 cost = flow.cost;
      for (size_t at = 0; at < outlets.size() && splits_left_ > 0; ++at, --splits_left_) {
        const auto part = static_cast<int64_t>(cost * whole[at].cost / total);
        if (part < finest_part_) break;
        flow.cost -= part;
        outlets[at].cost -= part;
        TRY(send(flow.stack, outlets[at], part));
      }
    }
    return {};
  }

  Status send(TreeNode callers, const Outlet& outlet, int64_t cost) {
    const TreeNode stack = tree_.child(callers, outlet.place);
    if (outlet.to != kNone<CallNode>) {
      nodes_[outlet.to].waiting.push_back({stack, cost});
    } else {
      spent_.resize(std::max<size_t>(spent_.size(), index_of(stack) + 1));
      spent_[stack] += cost;
    }
    return budget_.spend(1);
  }

  const CallGraph& graph_;
  CallOrder order_;
  ProfileBuilder& builder_;
  StackTree tree_;
  StackBudget budget_;  // stops the tree from growing long before its stacks are spelled out
  CallNode bridge_;     // the frame "(recursion)"
  Table<CallNode, Node> nodes_;
  Table<TreeNode, int64_t> spent_;
  int64_t finest_part_ = 1;
  int64_t splits_left_ = 0;
};

}  // namespace

Status add_estimated_stacks(const CallGraph& graph, const Limits& limits, ProfileBuilder& builder) {
  StackEstimator estimator(graph, limits, builder);
  for (size_t type = 0; type < graph.costs.size(); ++type) TRY(estimator.add_samples(type));
  if (std::ranges::any_of(graph.edges, &CallGraph::Edge::is_call)) {
    builder.profile().comments.emplace_back(kEstimatedStacks);
  }
  return {};
}

}  // namespace profscope
