#include "profile/query/node_keys.h"

#include <algorithm>
#include <vector>

#include "profile/base/hash.h"

namespace profscope {

std::string node_key(std::string_view label) {
  // 50 bits: among 100,000 names, two share a key once in 200,000 profiles.
  std::string key(10, ' ');
  uint64_t bits = hash_text(label);
  for (char& digit : key) {
    digit = "0123456789abcdefghjkmnpqrstvwxyz"[bits % 32];
    bits /= 32;
  }
  return key;
}

NodeMarks mark_nodes(const Selection& selection, Executor& executor,
                     const LabelPredicate& accepts) {
  constexpr size_t kBlock = 2048;
  NodeMarks marks(selection.nodes().size());
  executor.for_each(marks.size() / kBlock + 1, [&](size_t block, size_t) {
    for (size_t at = block * kBlock; at < std::min(marks.size(), (block + 1) * kBlock); ++at) {
      marks[id_at<NodeId>(at)] = accepts(selection.nodes()[id_at<NodeId>(at)].label());
    }
  });
  return marks;
}

NodeMarks mark_key(const Selection& selection, Executor& executor, std::string_view key) {
  return mark_nodes(selection, executor,
                    [key](std::string_view label) { return node_key(label) == key; });
}

void keep_samples_with(const NodeMarks& marks, Selection& selection, Executor& executor) {
  const ListTable<LocationId, Frame>& frames = selection.node_table.frames;
  Table<LocationId, uint8_t> has_mark(frames.size());
  for (const LocationId location : frames.ids()) {
    for (const Frame frame : frames[location]) has_mark[location] |= marks[frame.node()];
  }
  executor.for_each(selection.parts.size(), [&](size_t part, size_t) {
    std::erase_if(selection.parts[part].samples, [&](const SelectedSample& sample) {
      const auto stack = sample.stack();
      return std::none_of(stack.begin(), stack.end(), [&](LocationId id) { return has_mark[id]; });
    });
  });
}

}  // namespace profscope
