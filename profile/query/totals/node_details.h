// One node: its costs and its neighbours.
#pragma once

#include <cstdint>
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

  Cost cost;
  std::vector<Neighbour> callers;
  std::vector<Neighbour> callees;
};

// The marked nodes count as one.
Result<NodeDetails> node_details(const Selection& selection, const NodeMarks& marks,
                                 const Environment& environment);

}  // namespace profscope
