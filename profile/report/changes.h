// Changes, their intervals and the verdict, as reports write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/query/totals/verdict.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {

// "-54%", "+2.5%", "+0.031%", "0%", "new".
std::string percent_change_text(const Change& change);
// "1.20s -> 1.38s (+15%, 95% interval +9.8% to +20%)"
std::string describe_total(const TotalComparison& comparison, const ValueFormat& format);
// "Means per operation of 10 runs before and 8 after"
std::string describe_runs(const RunStatistics& runs);
// "fail, the growth is over -max_increase=5%"
std::string describe_verdict(const Verdict& verdict);

// Cells for values of the selection. In JSON a mean of runs is a real number, not fixed point.
class ChangeCells {
 public:
  ChangeCells(const Query& query, const Selection& selection);

  Cell value(double value, bool with_sign = false) const;
  std::vector<Cell> change(const Change& change) const;        // before, after, change, percent
  std::vector<Cell> interval(const Estimate& estimate) const;  // low, high, and both as percents
  // total, unit, type and decimals.
  void write_scale(JsonWriter& json) const;

 private:
  Cell whole(int64_t value, bool with_sign = false) const;

  const Selection& selection_;
  ValueFormat format_;
  bool is_real_;
};

// The fields of -compare's JSON that are about the total: from `before` to `verdict`.
void write_total_comparison(JsonWriter& json, const TotalComparison& comparison,
                            const std::optional<Verdict>& verdict, const ChangeCells& cells_of);

}  // namespace profscope
