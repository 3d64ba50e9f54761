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
#include "profile/query/code/line_alignment.h"
#include "profile/query/options/query.h"
#include "profile/query/select/node_keys.h"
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
  bool is_baseline = false;  // as in LineCost
};

struct LineCost {
  int64_t line = 0;  // 0 if unknown
  Cost cost;
  std::vector<InlinedCost> inlined;  // a tree, in preorder
  // The line is one of the baseline's text, with no counterpart in the current one.
  bool is_baseline = false;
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
  // The sampled ones in order, the baseline's last. Their flat values add up to `cost`'s.
  std::vector<LineCost> lines;
  ShownLines shown;
  ShownLines shown_of_baseline;
  int64_t start_line = 0;  // 0 if unknown
  std::vector<LocationId> locations;

  Alignment alignment = Alignment::kNone;
  std::string mismatch{};  // as in Placement
  bool is_edited = false;
};

// The part of a cost that is the baseline's, under -swap too. Null unless two recordings are
// compared.
NodeTotal Cost::*baseline_part(const Query& query);

struct FunctionChoice {
  // If neither this nor `nodes` is set, the functions that have flat values are chosen.
  std::function<bool(const FunctionInFile&)> accepts{};
  size_t limit = SIZE_MAX;
  const NodeMarks* nodes = nullptr;  // only the frames of these count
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
