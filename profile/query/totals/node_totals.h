#pragma once

#include <cstdint>

#include "profile/base/table.h"
#include "profile/query/select/selection.h"
#include "profile/query/select/weight.h"

namespace profscope {

struct NodeTotal {
  Weight flat;
  Weight cum;  // a sample counts once, however often the node recurs in it
};

// With kBefore the values are positive, like those of kAfter.
enum class Side { kBoth, kBefore, kAfter };

Table<NodeId, NodeTotal> node_totals(const Selection& selection, Executor& executor,
                                     Side side = Side::kBoth);

}  // namespace profscope
