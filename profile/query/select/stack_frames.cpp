// The one decoder of stacks: locations -> frames.
#include <algorithm>
#include <memory>

#include "profile/query/select/selection.h"

namespace profscope {
namespace {

// Drops each immediate repeat of a short cycle: a b a b c becomes a b c. Flat and cumulative
// values stay as they were, since the leaf and the set of nodes do.
size_t collapse_cycles(Frame* frames, size_t count) {
  constexpr size_t kLongestCycle = 8;
  const auto same_node = [](Frame a, Frame b) { return a.node() == b.node(); };
  size_t kept = 0;
  for (size_t next = 0; next < count; ++next) {
    frames[kept++] = frames[next];
    for (size_t cycle = 1; cycle <= std::min(kLongestCycle, kept / 2); ++cycle) {
      Frame* repeat = frames + kept - cycle;
      if (!std::equal(repeat, repeat + cycle, repeat - cycle, same_node)) continue;
      std::copy(repeat, repeat + cycle, repeat - cycle);  // the outer calls say what was inlined
      kept -= cycle;
      break;
    }
  }
  return kept;
}

}  // namespace

std::span<const Frame> Selection::frames(StackId stack, std::vector<Frame>& scratch) const {
  // Writing two frames, whatever was inlined, spares a mispredicted branch and lets the cache
  // misses of several locations overlap.
  const std::span<const LocationId> kept = locations(stack);
  size_t room = 2 * kept.size();
  if (scratch.size() < room) scratch.resize(2 * room);
  const FramePair* const pairs = std::to_address(node_table->pairs.begin());
  Frame* out = scratch.data();
  size_t count = 0;
  for (const LocationId location : kept) {
    const FramePair pair = pairs[index_of(location)];
    if (pair.count() == FramePair::kMore) [[unlikely]] {
      const std::span<const Frame> added = node_table->frames[location];
      if (room += added.size(); scratch.size() < room) scratch.resize(2 * room);
      out = scratch.data();
      for (const Frame frame : added) out[count++] = frame;
      continue;
    }
    out[count] = pair.first();
    out[count + 1] = pair.second();
    count += pair.count();
  }
  return {scratch.data(), collapse_recursion ? collapse_cycles(scratch.data(), count) : count};
}

std::span<const Frame> Selection::leaf(StackId stack) const {
  for (const LocationId location : locations(stack)) {
    const std::span<const Frame> found = node_table->frames[location];
    if (!found.empty()) return found.first(1);
  }
  return {};
}

}  // namespace profscope
