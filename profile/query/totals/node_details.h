// Everything about one node: its costs, its neighbours and its lines.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/costs.h"

namespace profscope {

// Each list has the heaviest first.
struct NodeDetails {
  struct Neighbour {
    NodeId node{};
    int64_t value = 0;  // a sample counts once, however often the call recurs in it
  };
  struct SampledLine {
    std::string_view file;
    int64_t line = 0;
    std::string_view build_id;  // of a binary that has the line
    Cost cost{};
  };

  Cost cost;
  std::vector<Neighbour> callers;
  std::vector<Neighbour> callees;
  std::vector<SampledLine> lines;
};

// The marked nodes count as one.
Result<NodeDetails> node_details(const Selection& selection, const NodeMarks& marks,
                                 const Environment& environment);

}  // namespace profscope
