// Where to look first: the user's costliest functions, well-known costs, and doubts about the
// recording. See docs/summary.md.
#pragma once

#include <optional>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/code/source_listing.h"
#include "profile/query/summary/doubts.h"
#include "profile/query/summary/known_costs.h"
#include "profile/query/totals/verdict.h"

namespace profscope {

// Each list has the largest first: by its change, which for one profile is the value itself.
struct Summary {
  struct Call {
    NodeId node{};
    Change value;
  };
  struct Function {
    NodeId node{};
    Change value;
    bool is_edited = false;
    std::vector<QuotedLine> lines{};
    std::vector<Call> calls{};  // of library functions
  };
  struct Caller {
    NodeId node{};
    double share = 0;  // of the cost; for garbage collection, of the time spent allocating
  };
  struct Known {
    const KnownCost* kind = nullptr;
    Change value;
    std::vector<Caller> callers{};
  };

  Selection selection;  // of the nodes
  Selection own_code;   // holds the lines' text
  std::optional<TotalComparison> comparison{};
  bool is_noise = false;             // chance explains the change in the total
  std::optional<Verdict> verdict{};  // under -max_increase
  BySide<double> samples{};          // zeros if unknown
  // With next to none of the user's code in the profile, `functions` are the hottest of any.
  bool has_own_code = true;
  // Their values, and their lines' flat ones, take in the library code that they call.
  std::vector<Function> functions{};
  // The edited functions that changed through what they call. Their values are cumulative.
  std::vector<Function> edited_callers{};
  std::vector<Known> known{};
  std::vector<Doubt> doubts{};
};

Result<Summary> summarize(const Query& query);

}  // namespace profscope
