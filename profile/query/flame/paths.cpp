#include "profile/query/flame/paths.h"

#include <algorithm>
#include <utility>

#include "profile/base/hash.h"

namespace profscope {
namespace {

// One worker's share.
struct PathWriter {
  std::vector<Path> paths;
  SpanStore<Frame> frames;
  std::vector<Frame> scratch;

  // A copy, with `end` after it.
  template <class Iterator>
  const Frame* store(Iterator first, Iterator last, NodeId end) {
    Frame* const stored = frames.add(static_cast<size_t>(last - first) + 1).data();
    *std::copy(first, last, stored) = {end, false};
    return stored;
  }
};

}  // namespace

Paths::Paths(const Selection& selection, const Environment& environment, Direction direction,
             const NodeMarks* start)
    : end(id_at<NodeId>(selection.nodes().size())) {
  const auto add_stack = [&](PathWriter& writer, StackId stack) {
    const auto store = [&](auto first, auto last) -> const Frame* {
      if (start == nullptr) return writer.store(first, last, end);
      first = std::find_if(first, last, [&](Frame frame) { return (*start)[frame.node()] != 0; });
      return first == last ? nullptr : writer.store(first, last, end);
    };
    const std::span<const Frame> read = selection.frames(stack, writer.scratch);
    const Frame* stored = direction == Direction::kFromRoot ? store(read.rbegin(), read.rend())
                                                            : store(read.begin(), read.end());
    for (const Side side : kSides) {
      const SideTotal total = selection.sums->at(stack, side);
      if (stored == nullptr || total.magnitude == 0) continue;
      writer.paths.push_back({stored, total.weight.sum,
                              static_cast<uint64_t>(total.magnitude) & INT64_MAX,
                              side == Side::kBefore});
    }
  };
  for (PathWriter& writer : selection.for_each_stack(
           environment, [] { return PathWriter(); }, add_stack)) {
    all.insert(all.end(), writer.paths.begin(), writer.paths.end());
    frames.push_back(std::move(writer.frames));
  }
}

std::vector<uint32_t> Paths::first_equals() const {
  std::vector<uint32_t> firsts;
  HashIndex<uint32_t> index;
  for (const Path& path : all) {
    uint64_t hash = 0;
    for (const Frame* at = path.next; at->node() != end; ++at) {
      hash = hash_fields(hash + 1, at->node());
    }
    const auto equals = [&](uint32_t other) {
      const Frame* ours = path.next;
      for (const Frame* theirs = all[other].next; ours->node() == theirs->node(); ++theirs) {
        if (ours++->node() == end) return true;
      }
      return false;
    };
    firsts.push_back(
        index.find_or_add(hash, equals, [&] { return id_at<uint32_t>(firsts.size()); }));
  }
  return firsts;
}

}  // namespace profscope
