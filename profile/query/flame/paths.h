// Each selected sample's frames, read one at a time in the order in which a flame graph stacks
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/uninitialized.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/select/selection.h"

namespace profscope {

// One frame of a location. A location's first step has the location's own index.
enum class StepId : uint32_t {};

// A place in a stack. A flame graph draws only the part near its root, and never looks up the rest.
struct Cursor {
  const LocationId* last;  // the location that is read last
  uint32_t unread;         // locations
  StepId step;             // the next of the location being read; kNone between two
};

struct Path {
  int64_t value;
  uint64_t width : 63;  // how much room it takes; at first, the magnitude of the value
  uint64_t is_base : 1;
  Cursor cursor;

  static uint64_t width_of(int64_t value) { return std::abs(value); }
};

// Small enough to live in registers, so a loop should take a copy.
struct PathReader {
  struct Step {
    uint32_t frame;  // its bits; kGap for a hidden location
    StepId next;     // in the same location
  };
  static constexpr uint32_t kGap = UINT32_MAX;

  const Step* steps;
  ptrdiff_t stride;  // from a cursor's last location towards its first
  NodeId end;        // what follows the last frame: one more than any node

  Frame take(Cursor& cursor) const {
    while (true) {
      if (cursor.step == kNone<StepId>) {
        if (cursor.unread == 0) return {end, false};
        cursor.step = id_at<StepId>(index_of(cursor.last[--cursor.unread * stride]));
      }
      const Step step = steps[index_of(cursor.step)];
      cursor.step = step.next;
      if (step.frame != kGap) return Frame::of_bits(step.frame);
    }
  }
  void prefetch(const Cursor& cursor) const {
    __builtin_prefetch(cursor.last + (cursor.unread - (cursor.unread > 0 ? 1 : 0)) * stride);
  }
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

  std::span<Path> all() { return {paths_.get(), count_}; }
  const PathReader& reader() const { return reader_; }

  // For each path, the index of the first one through the same nodes.
  std::vector<uint32_t> first_equals() const;

 private:
  Path* add_paths(const SelectedPart& part, const Stacks* collapsed, const NodeMarks* start,
                  Path* out) const;

  std::unique_ptr<PathReader::Step[]> steps_;
  PathReader reader_{};
  std::vector<Stacks> collapsed_;  // for each part, under collapse_recursion
  std::unique_ptr<Path[]> paths_;
  size_t count_ = 0;
};

}  // namespace profscope
