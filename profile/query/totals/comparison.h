// Each node before and after, and whether the difference means anything.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/statistics.h"

namespace profscope {

struct Change {
  int64_t before = 0;
  int64_t after = 0;

  int64_t amount() const { return after - before; }
  // Infinite for something new.
  double percent() const;
};

// How far two runs of the same work would differ, where the number of samples is known.
class SamplingNoise {
 public:
  static Result<SamplingNoise> of(const Query& query, const Selection& selection);

  bool is_known() const { return tick_.after > 0; }
  // `values` are as recorded: not normalized.
  bool explains(const BySide<int64_t>& values) const;

 private:
  BySide<double> tick_;  // how much of the value one tick of the profiler's clock stands for
  double factor_ = 1;    // of normalizing
};

struct ComparisonRow {
  NodeId node{};
  std::string label{};
  Change flat;
  Change cum;
  bool is_noise = false;  // chance explains the change in the sorted column
  bool other_is_noise = false;
  std::optional<Estimate> estimate{};  // of the sorted column, under -runs
};

// What the runs say of the filtered total. Values are in the selection's unit and decimals.
struct RunStatistics {
  BySide<Moments> sides;
  Estimate estimate;
  bool per_operation = false;
};

struct TotalComparison {
  Change total;
  std::optional<RunStatistics> runs{};  // under -runs

  size_t bytes() const { return sizeof *this; }
};

struct Comparison : TotalComparison {
  bool by_cum = false;
  bool knows_noise = false;
  // The largest change first, and under -runs noise last. Memory that did not change has no row.
  std::vector<ComparisonRow> rows;

  size_t bytes() const;
  const Change& sorted_column(const ComparisonRow& row) const {
    return by_cum ? row.cum : row.flat;
  }
};

// How many samples the filters keep on each side, over all its runs; zeros if that is not known.
Result<BySide<double>> count_samples(Query query);

// In a comparison of memory, what did not change is left out.
bool measures_memory(const SampleType& type);

// Each fails unless the selection has two sides.
Result<Change> compare_totals(const Selection& selection);
Result<Shared<TotalComparison>> estimate_total(const Query& query, const Selection& selection);
Result<Shared<Comparison>> compare_nodes(const Query& query, const Selection& selection);

}  // namespace profscope
