#include "profile/query/flame/paths.h"

#include <algorithm>

#include "profile/base/blocks.h"
#include "profile/base/hash.h"

namespace profscope {
namespace {

using Steps = std::unique_ptr<PathReader::Step[]>;

// A location's later steps lie after all the first ones, at the places of their frames.
Steps steps_of_locations(const ListTable<LocationId, Frame>& locations, bool from_root,
                         Executor& executor) {
  Steps steps = uninitialized_array<PathReader::Step>(locations.size() + locations.items.size());
  for_each_in_blocks(executor, locations.size(), 8192, [&](size_t location) {
    const std::span<const Frame> frames = locations[id_at<LocationId>(location)];
    const auto read_at = [&](size_t i) { return frames[from_root ? frames.size() - 1 - i : i]; };
    StepId next = kNone<StepId>;
    for (size_t i = frames.size(); i-- > 1;) {
      const size_t place = locations.size() + locations.offsets[location] + i;
      steps[place] = {read_at(i).bits(), next};
      next = id_at<StepId>(place);
    }
    steps[location] = {frames.empty() ? PathReader::kGap : read_at(0).bits(), next};
  });
  return steps;
}

// A cycle may end inside a location, so collapsed stacks hold frames, and each frame is one step.
Steps steps_of_frames(size_t node_count) {
  Steps steps = uninitialized_array<PathReader::Step>(2 * node_count);
  for (uint32_t bits = 0; bits < 2 * node_count; ++bits) steps[bits] = {bits, kNone<StepId>};
  return steps;
}

Stacks collapsed_stacks(const Selection& selection, const SelectedPart& part) {
  Stacks stacks;
  std::vector<Frame> scratch;
  for (const SelectedSample& sample : part.samples) {
    for (const Frame frame : selection.frames(sample, scratch)) {
      stacks.items.push_back(id_at<LocationId>(frame.bits()));
    }
    stacks.close_row();
  }
  stacks.items.shrink_to_fit();
  return stacks;
}

// Stops before the marked frame. False if there is none.
bool skip_to_mark(const PathReader& reader, const NodeMarks& marks, Cursor& cursor) {
  for (Cursor ahead = cursor;; cursor = ahead) {
    const NodeId node = reader.take(ahead).node();
    if (node == reader.end) return false;
    if (marks[node] != 0) return true;
  }
}

uint64_t hash_nodes(const PathReader& reader, Cursor cursor) {
  uint64_t hash = 0;
  for (NodeId node{}; (node = reader.take(cursor).node()) != reader.end;) {
    hash = hash_fields(hash + 1, node);
  }
  return hash;
}

bool have_same_nodes(const PathReader& reader, Cursor a, Cursor b) {
  while (true) {
    const NodeId node = reader.take(a).node();
    if (node != reader.take(b).node()) return false;
    if (node == reader.end) return true;
  }
}

}  // namespace

Paths::Paths(const Selection& selection, Executor& executor, Direction direction,
             const NodeMarks* start) {
  const bool from_root = direction == Direction::kFromRoot;
  const bool collapses = selection.collapse_recursion;
  const size_t node_count = selection.nodes().size();
  steps_ = collapses ? steps_of_frames(node_count)
                     : steps_of_locations(selection.node_table.frames, from_root, executor);
  reader_ = {steps_.get(), from_root ? 1 : -1, id_at<NodeId>(node_count)};
  collapsed_.resize(collapses ? selection.parts.size() : 0);

  std::vector<size_t> firsts{0};
  for (const SelectedPart& part : selection.parts) {
    firsts.push_back(firsts.back() + part.samples.size());
  }
  paths_ = uninitialized_array<Path>(firsts.back());
  std::vector<Path*> ends(selection.parts.size());
  executor.for_each(ends.size(), [&](size_t index, size_t) {
    const SelectedPart& part = selection.parts[index];
    if (collapses) collapsed_[index] = collapsed_stacks(selection, part);
    ends[index] = add_paths(part, collapses ? &collapsed_[index] : nullptr, start,
                            paths_.get() + firsts[index]);
  });
  for (size_t index = 0; index < ends.size(); ++index) {
    Path* const first = paths_.get() + firsts[index];
    if (firsts[index] != count_) std::copy(first, ends[index], paths_.get() + count_);
    count_ += ends[index] - first;
  }
}

Path* Paths::add_paths(const SelectedPart& part, const Stacks* collapsed, const NodeMarks* start,
                       Path* out) const {
  for (uint32_t i = 0; i < part.samples.size(); ++i) {
    const SelectedSample sample = part.samples[i];
    if (sample.value == 0) continue;
    const std::span<const LocationId> stack =
        collapsed != nullptr ? (*collapsed)[i] : sample.stack();
    out->value = sample.value;
    out->width = Path::width_of(sample.value) & INT64_MAX;
    out->is_base = sample.is_base;
    out->cursor = {reader_.stride > 0 || stack.empty() ? stack.data() : &stack.back(),
                   static_cast<uint32_t>(stack.size()), kNone<StepId>};
    if (start == nullptr || skip_to_mark(reader_, *start, out->cursor)) ++out;
  }
  return out;
}

std::vector<uint32_t> Paths::first_equals() const {
  std::vector<uint32_t> firsts;
  HashIndex<uint32_t> index;
  for (const Path& path : std::span(paths_.get(), count_)) {
    const auto equals = [&](uint32_t id) {
      return have_same_nodes(reader_, paths_[id].cursor, path.cursor);
    };
    firsts.push_back(index.find_or_add(hash_nodes(reader_, path.cursor), equals,
                                       [&] { return id_at<uint32_t>(firsts.size()); }));
  }
  return firsts;
}

}  // namespace profscope
