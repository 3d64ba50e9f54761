#include "profile/query/totals/node_totals.h"

#include <optional>
#include <span>
#include <vector>

namespace profscope {
namespace {

// One worker's sums. The pass is bound by cache misses, so what every frame touches is kept small.
class NodeSums {
 public:
  explicit NodeSums(size_t nodes) : cum_(nodes), flat_(nodes) {}

  void add(const Selection& selection, const SelectedSample& sample, int64_t value) {
    const std::span<const Frame> frames = selection.frames(sample, scratch_);
    if (frames.empty()) return;
    flat_[frames.front().node()] += value;
    const uint64_t serial = ++samples_;
    for (const Frame frame : frames) {
      Cumulative& cum = cum_[frame.node()];
      cum.sum += value & -static_cast<int64_t>(cum.last_sample != serial);
      cum.last_sample = serial;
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
  std::vector<Frame> scratch_;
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
      if (value != 0) sums->add(selection, sample, value);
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
