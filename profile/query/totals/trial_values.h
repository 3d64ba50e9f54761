// The selected samples added up for each trial, from the values that were recorded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/select/selection.h"
#include "profile/query/select/trials.h"
#include "profile/query/totals/statistics.h"

namespace profscope {

// A cell is whatever stacks are counted in: a node's flat value, or a box of a flame graph.
enum class CellId : uint32_t { kTotal = 0 };

class TrialValues {
 public:
  // Appends the cells, other than the total, that a stack counts in. Repeats count once.
  using CellsOf = std::function<void(StackId stack, std::vector<CellId>& cells)>;

  // `cell_count` includes the total. The query's profile must have trials.
  static Result<TrialValues> of(const Query& query, const Selection& selection,
                                size_t cell_count = 1, const CellsOf& cells_of = {});

  // Their sides are those of the selection.
  const std::vector<Trial>& trials() const { return trials_; }
  // A value for each trial, in the selection's unit and decimals. Under -mean, one with no samples
  // there has NaN.
  std::vector<double> series(CellId cell) const;
  BySide<Moments> moments(CellId cell) const;
  // What one sample of the profiler is worth in a series; 0 if that is unknown.
  double tick() const { return tick_; }
  bool is_empty(CellId cell) const { return points_[cell].empty(); }
  // Whether it is in enough runs that a test could find it changed. Most functions of a real
  // profile are not, and counting them as tests would only blunt the others.
  bool is_testable(CellId cell) const;
  size_t bytes() const;

 private:
  struct Point {
    uint32_t trial = 0;
    Weight weight;
  };

  void add_samples(const Profile& recorded, const Selection& selection, const CellsOf& cells_of);

  std::vector<Trial> trials_;
  std::vector<double> factors_;  // for each trial
  Table<CellId, std::vector<Point>> points_;
  bool mean_ = false;
  double tick_ = 0;
};

// With the two cells below for each node of the selection.
Result<Shared<TrialValues>> node_trial_values(const Query& query, const Selection& selection);

inline CellId node_cell(NodeId node, bool cumulative) {
  return id_at<CellId>(1 + 2 * size_t{index_of(node)} + (cumulative ? 1 : 0));
}

// How many of the nodes are testable.
size_t count_testable_nodes(const TrialValues& values, const Selection& selection, bool cumulative);

bool counts_samples(const SampleType& type);

}  // namespace profscope
