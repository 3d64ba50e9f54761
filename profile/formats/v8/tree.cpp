#include "profile/formats/v8/tree.h"

#include <algorithm>
#include <array>

#include "profile/formats/json/stream.h"

namespace profscope {

bool mentions_v8_field(std::string_view head, std::string_view key) {
  return json::mentions_key(head, key, json::mentions_key(head, "profile", 1) ? 2 : 1);
}

const json::Value& unwrap_v8_reply(const json::Value& document) {
  const json::Value* const wrapped = json::find(document, "profile");
  return wrapped != nullptr ? *wrapped : document;
}

void V8Tree::add_listed(const json::Value& node) {
  const V8NodeId added = add_node(node, profile_.functions.add(json::member(node, "callFrame"), 0));
  if (const json::Value* const parent_id = json::find(node, "parent")) {
    const V8NodeId parent = node_with_id(*parent_id);
    nodes_[added].parent = parent;
  }
  if (json::find(node, "children") == nullptr) return;
  json::for_each(node, "children", [&](const json::Value& child, size_t) {
    nodes_[node_with_id(child)].parent = added;
  });
}

void V8Tree::add_nested(const json::Value& node) {
  // Early files have no "callFrame", and count lines from 1.
  const json::Value* const frame = json::find(node, "callFrame");
  const V8NodeId added = add_node(
      node, frame != nullptr ? profile_.functions.add(*frame, 0) : profile_.functions.add(node, 1));
  for (size_t left = json::streamed_count(node, "children").value_or(0);
       left > 0 && !orphans_.empty(); --left) {
    nodes_[orphans_.back()].parent = added;
    orphans_.pop_back();
  }
  orphans_.push_back(added);
}

V8NodeId V8Tree::add_node(const json::Value& node, V8FrameId frame) {
  const json::Value* const id = json::find(node, "id");
  V8NodeId added = id != nullptr ? node_with_id(*id) : nodes_.add({});
  // Of two nodes with one ID, later references mean the second.
  if (nodes_[added].frame != kNone<V8FrameId>) {
    const int64_t taken = nodes_[added].id;
    added = ids_[taken] = nodes_.add({taken});
  }
  Node& row = nodes_[added];
  row.frame = frame;
  row.count = std::max<int64_t>(json::rounded(json::number(node, count_key_, 0)), 0);
  if (json::find(node, "positionTicks") == nullptr) return added;
  int64_t unplaced = row.count;
  json::for_each(node, "positionTicks", [&](const json::Value& entry, size_t) {
    const int64_t ticks = json::rounded(json::number(entry, "ticks", 0));
    row.line_ticks.emplace_back(v8_position(json::find(entry, "line"), 1), ticks);
    unplaced -= std::clamp<int64_t>(ticks, 0, unplaced);
  });
  row.line_ticks.emplace_back(-1, unplaced);
  return added;
}

V8NodeId V8Tree::node_with_id(const json::Value& id) {
  const auto [entry, is_new] = ids_.try_emplace(json::rounded(json::number(id)));
  if (is_new) entry->second = nodes_.add({entry->first});
  return entry->second;
}

void V8Tree::check_added(V8NodeId id) const {
  if (nodes_[id].frame != kNone<V8FrameId>) return;
  throw json::BadDocument(fail("no node has the ID {}", nodes_[id].id));
}

void V8Tree::check_all_added() const {
  for (const V8NodeId id : nodes_.ids()) check_added(id);
}

void V8Tree::check_ancestors(V8NodeId id) {
  const auto is_unchecked = [&](V8NodeId at) {
    return at != kNone<V8NodeId> && !nodes_[at].is_checked;
  };
  size_t depth = 0;
  for (V8NodeId at = id; is_unchecked(at); at = nodes_[at].parent) {
    check_added(at);
    if (++depth > nodes_.size()) throw json::BadDocument({"a node is its own ancestor"});
  }
  for (; is_unchecked(id); id = nodes_[id].parent) nodes_[id].is_checked = true;
}

void V8Tree::recount(const std::vector<V8Tick>& ticks) {
  for (Node& node : nodes_) node.count = 0;
  for (const V8Tick& tick : ticks) ++nodes_[tick.node].count;
}

double V8Tree::total_count() const {
  double total = 0;
  for (const Node& node : nodes_) total += static_cast<double>(node.count);
  return total;
}

void V8Tree::for_each_count(const std::function<void(StackId, int64_t)>& visit) {
  for (const V8NodeId id : nodes_.ids()) {
    if (nodes_[id].count == 0) continue;
    lines_of(id).deal_all(nodes_[id].count, [&](LocationId leaf, int64_t count) {
      visit(stack_of(id, leaf), count);
    });
  }
}

void V8Tree::add_ticks(std::vector<V8Tick> ticks, int64_t origin, int64_t end, LabelSetId labels) {
  // Samples from the profiler's two queues interleave, which shows as a negative delta.
  std::ranges::stable_sort(ticks, {}, &V8Tick::time);
  std::unordered_map<V8NodeId, LineTicks> lines;
  const auto leaf_of = [&](const V8Tick& tick) {
    if (nodes_[tick.node].line_ticks.empty()) {
      return profile_.functions.location(nodes_[tick.node].frame, tick.position);
    }
    const auto [entry, is_new] = lines.try_emplace(tick.node);
    if (is_new) entry->second = lines_of(tick.node);
    return entry->second.deal();
  };
  for (size_t index = 0; index < ticks.size(); ++index) {
    const V8Tick& tick = ticks[index];
    const int64_t next = index + 1 < ticks.size() ? ticks[index + 1].time : end;
    profile_.builder.add_sample({stack_of(tick.node, leaf_of(tick)), labels, tick.time - origin},
                                std::array{int64_t{1}, next - tick.time});
  }
}

LineTicks V8Tree::lines_of(V8NodeId id) {
  const Node& node = nodes_[id];
  LineTicks lines;
  for (const auto& [line, ticks] : node.line_ticks) {
    lines.add(profile_.functions.location(node.frame, {line}), ticks);
  }
  if (lines.total() == 0) lines.add(profile_.functions.location(node.frame), 1);
  return lines;
}

// `leaf` is one of the node's lines.
StackId V8Tree::stack_of(V8NodeId id, LocationId leaf) {
  check_ancestors(id);
  StackTree& stacks = profile_.stacks;
  return json::checked(stacks.stack(stacks.child(as_caller(nodes_[id].parent), leaf)));
}

// V8 records no line of a call, so a caller is at its declaration.
TreeNode V8Tree::as_caller(V8NodeId id) {
  std::vector<V8NodeId> unplaced;
  for (; id != kNone<V8NodeId> && nodes_[id].as_caller == kNone<TreeNode>; id = nodes_[id].parent) {
    const Node& node = nodes_[id];
    if (node.parent != kNone<V8NodeId> || !profile_.functions.is_root(node.frame)) {
      unplaced.push_back(id);
    }
  }
  TreeNode place = id == kNone<V8NodeId> ? TreeNode::kRoot : nodes_[id].as_caller;
  for (auto at = unplaced.rbegin(); at != unplaced.rend(); ++at) {
    Node& node = nodes_[*at];
    place = node.as_caller = profile_.stacks.child(place, profile_.functions.location(node.frame));
  }
  return place;
}

}  // namespace profscope
