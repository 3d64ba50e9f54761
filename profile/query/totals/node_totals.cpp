#include "profile/query/totals/node_totals.h"

#include <cstdint>
#include <vector>

namespace profscope {
namespace {

// One worker's sums. The pass is bound by cache misses, so what every frame touches is kept small.
class NodeSums {
 public:
  explicit NodeSums(size_t nodes) : cum_(nodes), flat_(nodes) {}

  void add(const Selection& selection, StackId stack, int64_t value) {
    const std::span<const Frame> frames = selection.frames(stack, scratch_);
    if (frames.empty()) return;
    flat_[frames.front().node()] += value;
    for (const Frame frame : frames) {
      Cumulative& cum = cum_[frame.node()];
      cum.sum += value & -static_cast<int64_t>(cum.last_stack != stack);
      cum.last_stack = stack;
    }
  }

  void add_to(NodeTotals& totals, Side side, int64_t Weight::*field) const {
    for (const NodeId node : flat_.ids()) {
      totals[node].flat[side].*field += flat_[node];
      totals[node].cum[side].*field += cum_[node].sum;
    }
  }

 private:
  struct Cumulative {
    int64_t sum = 0;
    StackId last_stack = kNone<StackId>;
  };

  Table<NodeId, Cumulative> cum_;
  Table<NodeId, int64_t> flat_;
  std::vector<Frame> scratch_;
};

}  // namespace

Result<Shared<NodeTotals>> node_totals(const Query& query, const Selection& selection) {
  return cached<NodeTotals>(query, CacheKey("node totals", selection.key), [&](const Query&) {
    NodeTotals totals(selection.nodes().size());
    const auto sum = [&](const Table<StackId, int64_t>& values, Side side, int64_t Weight::*field) {
      if (values.empty()) return;
      const auto add = [&](NodeSums& sums, StackId stack) {
        if (values[stack] != 0) sums.add(selection, stack, values[stack]);
      };
      const auto make = [&] { return NodeSums(totals.size()); };
      for (const NodeSums& sums : selection.for_each_stack(query.environment, make, add)) {
        sums.add_to(totals, side, field);
      }
    };
    for (const Side side : kSides) {
      sum(selection.sums->values[side], side, &Weight::sum);
      sum(selection.sums->divisors[side], side, &Weight::divisor);
    }
    return totals;
  });
}

}  // namespace profscope
