#pragma once

#include "profile/base/result.h"
#include "profile/query/select/selection.h"
#include "profile/query/select/weight.h"

namespace profscope {

struct NodeTotal {
  Weight flat;
  Weight cum;  // a sample counts once, however often the node recurs in it
};

// As recorded: not normalized.
struct SideTotals {
  SideWeights flat;
  SideWeights cum;
};

using NodeTotals = Table<NodeId, SideTotals>;

Result<Shared<NodeTotals>> node_totals(const Query& query, const Selection& selection);

}  // namespace profscope
