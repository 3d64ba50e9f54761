// A set of locations, for testing whole stacks against.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "profile/model/profile.h"

namespace profscope {

// A byte for each: testing every frame is bound by how much of this stays in the cache.
using LocationMarks = Table<LocationId, uint8_t>;

inline bool has_mark(std::span<const LocationId> stack, const LocationMarks& marks) {
  // With a branch for each location, this took twice the instructions.
  constexpr size_t kRun = 8;
  const auto marks_in = [&](auto run) {
    uint8_t seen = 0;
#pragma GCC unroll 8
    for (const LocationId location : run) seen |= marks[location];
    return seen != 0;
  };
  if (stack.size() < kRun) return marks_in(stack);
  // From the root, whose frames are the likeliest to be in the cache, and to be marked.
  for (size_t end = stack.size(); end > kRun; end -= kRun) {
    if (marks_in(stack.first(end).last<kRun>())) return true;
  }
  return marks_in(stack.first<kRun>());
}

}  // namespace profscope
