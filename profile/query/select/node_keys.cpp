#include "profile/query/select/node_keys.h"

#include "profile/base/blocks.h"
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
  NodeMarks marks(selection.nodes().size());
  for_each_in_blocks(executor, marks.size(), 2048, [&](size_t at) {
    marks[id_at<NodeId>(at)] = accepts(selection.nodes()[id_at<NodeId>(at)].label());
  });
  return marks;
}

NodeMarks mark_key(const Selection& selection, Executor& executor, std::string_view key) {
  return mark_nodes(selection, executor,
                    [key](std::string_view label) { return node_key(label) == key; });
}

LocationMarks locations_with(const NodeMarks& marks, const Selection& selection,
                             Executor& executor) {
  const ListTable<LocationId, Frame>& frames = selection.node_table.frames;
  LocationMarks found(frames.size());
  for_each_in_blocks(executor, frames.size(), 8192, [&](size_t at) {
    uint8_t any = 0;
    for (const Frame frame : frames[id_at<LocationId>(at)]) any |= marks[frame.node()];
    found[id_at<LocationId>(at)] = any;
  });
  return found;
}

void keep_samples_with(const NodeMarks& marks, Selection& selection, Executor& executor) {
  const LocationMarks wanted = locations_with(marks, selection, executor);
  executor.for_each(selection.parts.size(), [&](size_t part, size_t) {
    selection.parts[part].samples.keep_if(
        [&](const SelectedSample& sample) { return has_mark(sample.stack(), wanted); });
  });
}

}  // namespace profscope
