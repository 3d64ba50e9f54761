// Adds samples up into counters that each location names: functions, lines or instructions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "profile/base/result.h"
#include "profile/base/table.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/node_totals.h"

namespace profscope {

struct Cost {
  NodeTotal before;  // in a comparison
  NodeTotal after;

  int64_t flat() const { return change(before.flat, after.flat); }
  int64_t cum() const { return change(before.cum, after.cum); }
  bool is_zero() const {
    return before.flat.sum == 0 && before.cum.sum == 0 && after.flat.sum == 0 && after.cum.sum == 0;
  }
  // By the magnitude of the flat value, and then of the cumulative one.
  bool is_hotter_than(const Cost& other) const;

 private:
  static int64_t change(const Weight& from, const Weight& to) {
    return Weight{to.sum - from.sum, to.divisor - from.divisor}.value();
  }
};

enum class CounterId : uint32_t {};

struct Charge {
  CounterId counter{};
  bool takes_flat = false;  // when the location is the sample's innermost
};

struct ChargeTable {
  ListTable<LocationId, Charge> charges;  // a row for each location
  size_t counter_count = 0;

  CounterId add_counter() { return id_at<CounterId>(counter_count++); }
};

enum class Reach : uint8_t { kWholeStack, kInnermost };

// A sample adds to a counter's cumulative value once, however often its stack names the counter.
Result<Table<CounterId, Cost>> add_up_costs(const Selection& selection, const ChargeTable& table,
                                            const Environment& environment,
                                            Reach reach = Reach::kWholeStack);

}  // namespace profscope
