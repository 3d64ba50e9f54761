#include "profile/query/node_totals.h"

#include <optional>
#include <vector>

namespace profscope {
namespace {

// One worker's sums. The pass is bound by cache misses, so what every frame touches is kept small.
class NodeSums {
 public:
  explicit NodeSums(size_t nodes) : cum_(nodes), flat_(nodes) {}

  void add(const NodeTable& table, std::span<const LocationId> stack, int64_t value) {
    const uint64_t sample = ++samples_;
    for (const LocationId location : stack) {
      for (const Frame frame : table.frames[location]) {
        Cumulative& cum = cum_[frame.node()];
        cum.sum += cum.last_sample == sample ? 0 : value;
        cum.last_sample = sample;
      }
    }
    for (const LocationId location : stack) {
      if (table.frames[location].empty()) continue;
      flat_[table.frames[location].front().node()] += value;
      break;
    }
  }

  void add_to(Table<NodeId, NodeTotal>& totals, int64_t Weight::*field) const {
    for (const NodeId node : flat_.ids()) {
      totals[node].flat.*field += flat_[node];
      totals[node].cum.*field += cum_[node].sum;
    }
  }

 private:
  struct Cumulative {
    int64_t sum = 0;
    uint64_t last_sample = 0;
  };
  Table<NodeId, Cumulative> cum_;
  Table<NodeId, int64_t> flat_;
  uint64_t samples_ = 0;
};

void sum_field(const Selection& selection, Executor& executor, Side side, int64_t Weight::*field,
               Table<NodeId, NodeTotal>& totals) {
  struct alignas(64) Worker {
    std::optional<NodeSums> sums;
  };
  std::vector<Worker> workers(executor.workers());
  executor.for_each(selection.parts.size(), [&](size_t index, size_t worker) {
    std::optional<NodeSums>& sums = workers[worker].sums;
    if (!sums) sums.emplace(totals.size());
    const SelectedPart& part = selection.parts[index];
    for (const SelectedSample& sample : part.samples) {
      if (side != Side::kBoth && (side == Side::kBefore) != (sample.is_base != 0)) continue;
      const bool is_divisor = field == &Weight::divisor;
      int64_t value = is_divisor ? selection.divisor(part, sample) : sample.value;
      if (side == Side::kBefore && (!is_divisor || value < 0)) value = -value;
      if (value != 0) sums->add(selection.node_table, sample.stack(), value);
    }
  });
  for (const Worker& worker : workers) {
    if (worker.sums) worker.sums->add_to(totals, field);
  }
}

}  // namespace

Table<NodeId, NodeTotal> node_totals(const Selection& selection, Executor& executor, Side side) {
  Table<NodeId, NodeTotal> totals(selection.nodes().size());
  sum_field(selection, executor, side, &Weight::sum, totals);
  if (selection.mean) sum_field(selection, executor, side, &Weight::divisor, totals);
  return totals;
}

}  // namespace profscope
