#include "profile/query/totals/node_details.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

namespace profscope {
namespace {

// One worker's sums for the callers, or for the callees.
struct NeighbourSums {
  Table<NodeId, SideWeights> weights;
  Table<NodeId, StackId> last_stack;

  explicit NeighbourSums(size_t nodes) : weights(nodes), last_stack(nodes, kNone<StackId>) {}

  void add(NodeId node, StackId stack, const StackSums& sums) {
    if (std::exchange(last_stack[node], stack) != stack) weights[node] += sums.weights(stack);
  }
};

struct NeighbourWorker {
  NeighbourSums callers;
  NeighbourSums callees;
  std::vector<Frame> scratch{};
};

std::vector<NodeDetails::Neighbour> heaviest_neighbours(const Selection& selection,
                                                        std::span<const NeighbourWorker> workers,
                                                        NeighbourSums NeighbourWorker::*sums) {
  std::vector<NodeDetails::Neighbour> neighbours;
  for (const NodeId node : selection.nodes().ids()) {
    SideWeights weights;
    for (const NeighbourWorker& worker : workers) weights += (worker.*sums).weights[node];
    const Weight net = selection.net(weights);
    if (net.sum != 0) neighbours.push_back({node, net.value()});
  }
  std::stable_sort(neighbours.begin(), neighbours.end(), [](const auto& a, const auto& b) {
    return std::abs(a.value) > std::abs(b.value);
  });
  return neighbours;
}

void find_neighbours(const Selection& selection, const NodeMarks& marks,
                     const Environment& environment, NodeDetails& details) {
  const std::vector<NeighbourWorker> workers = selection.for_each_stack(
      environment,
      [&] {
        return NeighbourWorker{NeighbourSums(marks.size()), NeighbourSums(marks.size())};
      },
      [&](NeighbourWorker& worker, StackId stack) {
        const std::span<const Frame> frames = selection.frames(stack, worker.scratch);
        for (size_t i = 1; i < frames.size(); ++i) {
          const NodeId callee = frames[i - 1].node();
          const NodeId caller = frames[i].node();
          if (marks[callee] > marks[caller]) worker.callers.add(caller, stack, *selection.sums);
          if (marks[caller] > marks[callee]) worker.callees.add(callee, stack, *selection.sums);
        }
      });
  details.callers = heaviest_neighbours(selection, workers, &NeighbourWorker::callers);
  details.callees = heaviest_neighbours(selection, workers, &NeighbourWorker::callees);
}

Status find_costs(const Selection& selection, const NodeMarks& marks,
                  const Environment& environment, NodeDetails& details) {
  ChargeTable table;
  const CounterId whole = table.add_counter();
  for (const LocationId location : selection.node_table->frames.ids()) {
    const std::span<const Frame> frames = selection.node_table->frames[location];
    for (size_t i = 0; i < frames.size(); ++i) {
      if (marks[frames[i].node()] != 0) table.charges.items.push_back({whole, i == 0});
    }
    table.charges.close_row();
  }
  TRY_ASSIGN(const auto costs, add_up_costs(selection, table, environment));
  details.cost = costs[whole];
  return {};
}

}  // namespace

Result<NodeDetails> node_details(const Selection& selection, const NodeMarks& marks,
                                 const Environment& environment) {
  NodeDetails details;
  TRY(find_costs(selection, marks, environment, details));
  find_neighbours(selection, marks, environment, details);
  return details;
}

}  // namespace profscope
