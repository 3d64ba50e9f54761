// Each selected sample's frames, written out in the order in which a flame graph stacks them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/executor.h"
#include "profile/query/node_keys.h"
#include "profile/query/selection.h"

namespace profscope {

struct Path {
  const Frame* first;
  uint32_t length;
  bool is_base;
  int64_t value;
  int64_t width;  // how much room it takes; at first, the magnitude of the value

  std::span<const Frame> frames() const { return {first, length}; }
};

// Move-only: the paths point into its own storage.
class Paths {
 public:
  enum class Direction : uint8_t { kFromRoot, kFromLeaf };

  // With `start`, each path begins at its first marked node, and a sample with none is left out.
  // So is a sample with no value.
  Paths(const Selection& selection, Executor& executor, Direction direction,
        const NodeMarks* start = nullptr);
  Paths(Paths&&) = default;

  std::vector<Path>& all() { return paths_; }

  // For each path, the index of the first one through the same nodes.
  std::vector<uint32_t> first_equals() const;

 private:
  std::vector<std::vector<Frame>> storage_;
  std::vector<Path> paths_;
};

}  // namespace profscope
