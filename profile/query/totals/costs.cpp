#include "profile/query/totals/costs.h"

#include <cstdlib>
#include <utility>
#include <vector>

namespace profscope {
namespace {

struct CostTally {
  Table<CounterId, Cost> costs;
  Table<CounterId, uint64_t> last_sample;
  uint64_t samples = 0;

  void add_part(const Selection& selection, const SelectedPart& part, const ChargeTable& table,
                Reach reach) {
    costs.resize(table.counter_count);
    last_sample.resize(table.counter_count);
    for (const SelectedSample& sample : part.samples) {
      ++samples;
      const int64_t sign = sample.is_base ? -1 : 1;
      const Weight weight{sign * sample.value, sign * selection.divisor(part, sample)};
      bool innermost = true;
      for (const LocationId location : sample.stack()) {
        for (const Charge& charge : table.charges[location]) {
          Cost& cost = costs[charge.counter];
          NodeTotal& side = sample.is_base ? cost.before : cost.after;
          if (innermost && charge.takes_flat) side.flat += weight;
          if (std::exchange(last_sample[charge.counter], samples) != samples) side.cum += weight;
        }
        if (innermost && !selection.node_table.frames[location].empty()) {
          if (reach == Reach::kInnermost) break;
          innermost = false;
        }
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
  std::vector<CostTally> tallies(environment.executor->workers());
  environment.executor->for_each(selection.parts.size(), [&](size_t index, size_t worker) {
    if (environment.cancelled()) return;
    tallies[worker].add_part(selection, selection.parts[index], table, reach);
  });
  if (environment.cancelled()) return cancelled_error();

  Table<CounterId, Cost> costs(table.counter_count);
  for (const CostTally& tally : tallies) {
    for (const CounterId id : tally.costs.ids()) {
      costs[id].before.flat += tally.costs[id].before.flat;
      costs[id].before.cum += tally.costs[id].before.cum;
      costs[id].after.flat += tally.costs[id].after.flat;
      costs[id].after.cum += tally.costs[id].after.cum;
    }
  }
  return costs;
}

}  // namespace profscope
