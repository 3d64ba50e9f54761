// The one per-line aggregation, from which every source listing takes its numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/costs.h"

namespace profscope {

// All the function records with one name and one file. The text lives in the selection.
struct FunctionInFile {
  std::string_view name;
  std::string file;               // cleaned and trimmed, as reports show it
  std::string_view written_file;  // as the profile has it
};

struct InlinedCost {
  FunctionInFile function;
  int64_t line = 0;
  int depth = 1;  // 1 for a direct callee
  Cost cost;
};

struct LineCost {
  int64_t line = 0;  // 0 if unknown
  Cost cost;
  std::vector<InlinedCost> inlined;  // a tree, in preorder
};

// The lines that a listing shows: the sampled ones and those around them. Overloads share a name
// and so a listing, but what lies between them is not theirs.
class ShownLines {
 public:
  // Both ends are included.
  struct Range {
    int64_t first = INT64_MAX;
    int64_t last = 0;
  };

  void add_sampled(int64_t line, int64_t function_start_line);
  // In order, and apart.
  std::vector<Range> ranges() const;

 private:
  std::map<int64_t, Range> by_start_line_;
};

struct FunctionCosts {
  FunctionInFile function;
  Cost cost;
  std::vector<LineCost> lines;  // the sampled ones, in order; their flat values add up to `cost`'s
  ShownLines shown;
  int64_t start_line = 0;  // 0 if unknown
  std::vector<LocationId> locations;
};

struct FunctionChoice {
  // If it is not set, the functions that have flat values are chosen.
  std::function<bool(const FunctionInFile&)> accepts{};
  size_t limit = SIZE_MAX;
};

// Those whose name the regular expression matches.
Result<FunctionChoice> functions_matching(const Query& query, std::string_view expression);

struct LineCosts {
  std::vector<FunctionCosts> functions;  // the hottest first
  size_t function_count = 0;             // before the limit
};

Result<LineCosts> line_costs(const Selection& selection, const Query& query,
                             const FunctionChoice& choice);

}  // namespace profscope
