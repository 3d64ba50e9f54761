// For the formats that record what each function and each call cost, but no stacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/base/table.h"
#include "profile/model/builder.h"

namespace profscope {

enum class CallNode : uint32_t {};  // a function

struct CallGraph {
  // Where a function spends something: in a call, or with no callee, in its own code.
  struct Edge {
    CallNode from{};
    CallNode to = kNone<CallNode>;
    LocationId place{};  // in `from`

    bool is_call() const { return to != kNone<CallNode>; }
  };

  size_t node_count = 0;
  std::vector<Edge> edges;
  // By sample type, and then by edge. The cost of a call includes all that the callee calls.
  std::vector<std::vector<int64_t>> costs;
};

// Functions that all call each other, directly or not. Outside recursion, a group has one member.
enum class CallGroup : uint32_t {};

struct CallOrder {
  // By the costs of the first sample type.
  explicit CallOrder(const CallGraph& graph);

  // Indexes of edges, the costliest first. A function's calls to itself are left out.
  ListTable<CallNode, uint32_t> edges_from;
  // A group comes after those that it calls. Within one, callers come first where they can.
  ListTable<CallGroup, CallNode> groups;
  Table<CallNode, CallGroup> group_of;
};

// For a sample type in which the calls to a node with no cost of its own are only counted. Shares
// what such a node's callees cost among its callers, by those counts.
void share_costs_by_count(CallGraph& graph, size_t type);

// Adds samples whose stacks add up to the graph: to every function's own costs, and outside
// recursion to every call's. Which longer paths they take is an estimate, and the profile says so.
Status add_estimated_stacks(const CallGraph& graph, const Limits& limits, ProfileBuilder& builder);

}  // namespace profscope
