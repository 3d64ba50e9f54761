#include "profile/query/totals/costs.h"

#include <cstdlib>
#include <utility>
#include <vector>

namespace profscope {
namespace {

struct CostTally {
  Table<CounterId, SideTotals> totals;
  Table<CounterId, StackId> last_stack;

  void add(const Selection& selection, StackId stack, const ChargeTable& table, Reach reach) {
    const SideWeights weights = selection.sums->weights(stack);
    bool innermost = true;
    for (const LocationId location : selection.locations(stack)) {
      for (const Charge& charge : table.charges[location]) {
        SideTotals& total = totals[charge.counter];
        if (innermost && charge.takes_flat) total.flat += weights;
        if (std::exchange(last_stack[charge.counter], stack) != stack) total.cum += weights;
      }
      if (innermost && !selection.node_table->frames[location].empty()) {
        if (reach == Reach::kInnermost) break;
        innermost = false;
      }
    }
  }
};

}  // namespace

bool Cost::is_hotter_than(const Cost& other) const {
  return std::pair(std::abs(flat()), std::abs(cum())) >
         std::pair(std::abs(other.flat()), std::abs(other.cum()));
}

Result<Table<CounterId, Cost>> add_up_costs(const Selection& selection, const ChargeTable& table,
                                            const Environment& environment, Reach reach) {
  const std::vector<CostTally> tallies = selection.for_each_stack(
      environment,
      [&] {
        return CostTally{Table<CounterId, SideTotals>(table.counter_count),
                         Table<CounterId, StackId>(table.counter_count, kNone<StackId>)};
      },
      [&](CostTally& tally, StackId stack) { tally.add(selection, stack, table, reach); });
  if (environment.cancelled()) return cancelled_error();

  Table<CounterId, Cost> costs(table.counter_count);
  for (const CounterId id : costs.ids()) {
    SideTotals total;
    for (const CostTally& tally : tallies) {
      total.flat += tally.totals[id].flat;
      total.cum += tally.totals[id].cum;
    }
    total = {selection.normalization(total.flat), selection.normalization(total.cum)};
    costs[id] = {{total.flat.before, total.cum.before}, {total.flat.after, total.cum.after}};
  }
  return costs;
}

}  // namespace profscope
