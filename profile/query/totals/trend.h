// Where in a history of runs the total, or a node's cost, stepped up or down.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/totals/comparison.h"

namespace profscope {

// Runs are counted from 0. Those from `first` up to `run` have the old cost, and those from `run`
// up to `end` the new one.
struct Step {
  NodeId node = kNone<NodeId>;  // none for the total
  std::string label{};
  size_t first = 0;
  size_t run = 0;
  size_t end = 0;
  Change change;  // of the means

  // The value of -compare_runs that compares its two sides.
  std::string compare_runs() const;
};

struct Trend {
  static constexpr size_t kFewestRuns = 4;

  std::vector<std::string> runs;  // their names
  bool by_cum = false;
  bool per_operation = false;
  std::vector<Step> total_steps;  // by run
  std::vector<Step> steps;        // of the nodes; the largest first

  size_t bytes() const;
};

// The query without the options that choose two sides of a history.
Query whole_history(Query query);

// Fails unless the profile is a history: trials, all on one side.
Result<Shared<Trend>> find_trend(const Query& query, const Selection& selection);

}  // namespace profscope
