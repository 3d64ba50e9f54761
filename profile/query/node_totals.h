#pragma once

#include <cstdint>

#include "profile/base/table.h"
#include "profile/query/selection.h"

namespace profscope {

// A sum, and what -mean divides it by.
struct Weight {
  int64_t sum = 0;
  int64_t divisor = 0;

  int64_t value() const { return divisor == 0 ? sum : sum / divisor; }
  Weight& operator+=(const Weight& other) {
    sum += other.sum;
    divisor += other.divisor;
    return *this;
  }
};

struct NodeTotal {
  Weight flat;
  Weight cum;  // a sample counts once, however often the node recurs in it
};

// With kBefore the values are positive, like those of kAfter.
enum class Side { kBoth, kBefore, kAfter };

Table<NodeId, NodeTotal> node_totals(const Selection& selection, Executor& executor,
                                     Side side = Side::kBoth);

}  // namespace profscope
