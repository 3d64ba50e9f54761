#include "profile/query/select/node_keys.h"

#include "profile/base/blocks.h"
#include "profile/base/hash.h"

#include <memory>
#include <utility>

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

NodeMarks mark_nodes(const NodeTable& table, Executor& executor, const LabelPredicate& accepts) {
  NodeMarks marks(table.nodes.size());
  for_each_in_blocks(executor, marks.size(), 2048, [&](size_t at) {
    marks[id_at<NodeId>(at)] = accepts(table.nodes[id_at<NodeId>(at)].label());
  });
  return marks;
}

NodeMarks mark_nodes(const Selection& selection, Executor& executor,
                     const LabelPredicate& accepts) {
  return mark_nodes(*selection.node_table, executor, accepts);
}

NodeMarks mark_key(const Selection& selection, Executor& executor, std::string_view key) {
  return mark_nodes(selection, executor,
                    [key](std::string_view label) { return node_key(label) == key; });
}

void keep_stacks_with(const NodeMarks& marks, Selection& selection, Executor& executor) {
  const ListTable<LocationId, Frame>& frames = selection.node_table->frames;
  LocationMarks wanted(frames.size());
  for_each_in_blocks(executor, frames.size(), 8192, [&](size_t at) {
    uint8_t any = 0;
    for (const Frame frame : frames[id_at<LocationId>(at)]) any |= marks[frame.node()];
    wanted[id_at<LocationId>(at)] = any;
  });
  const StackTable& stacks = selection.profile.stacks;
  StackCuts cuts(stacks.size(), {StackCut::kDropped});
  for_each_in_blocks(executor, cuts.size(), 4096, [&](size_t at) {
    const auto stack = id_at<StackId>(at);
    if (!selection.keeps(stack) || !has_mark(selection.locations(stack), wanted)) return;
    cuts[stack] = selection.cuts->empty() ? StackCut{0, static_cast<uint32_t>(stacks[stack].size())}
                                          : (*selection.cuts)[stack];
  });
  selection.cuts = std::make_shared<const StackCuts>(std::move(cuts));
  selection.key.add(std::string(marks.begin(), marks.end()));
}

}  // namespace profscope
