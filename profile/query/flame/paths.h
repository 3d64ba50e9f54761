// Each selected stack's frames, in the order in which a flame graph stacks them.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/base/span_store.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/select/selection.h"

namespace profscope {

// The samples of one stack on one side.
struct Path {
  const Frame* next;  // the first frame that has not been read; the last is Paths::end
  int64_t value;
  uint64_t width : 63;  // how much room it takes: the sum of the samples' magnitudes
  uint64_t is_before : 1;

  Side side() const { return is_before != 0 ? Side::kBefore : Side::kAfter; }
};

// The paths point into `frames`.
struct Paths {
  enum class Direction : uint8_t { kFromRoot, kFromLeaf };

  // With `start`, each path begins at its first marked node, and a stack with none is left out.
  Paths(const Selection& selection, const Environment& environment, Direction direction,
        const NodeMarks* start);

  // For each path, the index of the first one through the same nodes.
  std::vector<uint32_t> first_equals() const;

  NodeId end;  // one more than any node
  std::vector<Path> all;
  std::vector<SpanStore<Frame>> frames;
};

}  // namespace profscope
