// The call tree that V8's CPU profiles, heap profiles and trace events have in common.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/stack_tree.h"
#include "profile/formats/v8/functions.h"
#include "profile/formats/v8/line_ticks.h"

namespace profscope {

enum class V8NodeId : uint32_t {};

// The inspector's replies wrap a profile's fields in "profile". These take both forms.
bool mentions_v8_field(std::string_view head, std::string_view key);
const json::Value& unwrap_v8_reply(const json::Value& document);

// What the trees of one file share.
struct V8Profile {
  explicit V8Profile(const ReadOptions& options)
      : stacks(builder, options.limits), functions(builder, options) {}

  ProfileBuilder builder;
  StackTree stacks;
  V8Functions functions;
};

// A sample of the CPU profiler.
struct V8Tick {
  int64_t time = 0;
  V8NodeId node{};
  ScriptPosition position{};  // only trace events have it
};

class V8Tree {
 public:
  // `count_key` names what a node counts: "hitCount" or "selfSize".
  V8Tree(V8Profile& profile, std::string_view count_key)
      : profile_(profile), count_key_(count_key) {}

  // A node that names its parent or its children by their IDs.
  void add_listed(const json::Value& node);
  // A node that holds its children, after they were streamed and added.
  void add_nested(const json::Value& node);
  // The node may be added later.
  V8NodeId node_with_id(const json::Value& id);

  // Each throws if a node was named but never added, and the last also if one is its own ancestor.
  void check_added(V8NodeId id) const;
  void check_all_added() const;
  void check_ancestors(V8NodeId id);

  // Replaces the nodes' counts with those of the ticks.
  void recount(const std::vector<V8Tick>& ticks);
  double total_count() const;

  // These two come after V8Functions::finish().

  // Calls `visit(stack, count)` for each line of each node that counted anything.
  void for_each_count(const std::function<void(StackId, int64_t)>& visit);
  // Adds samples of the first two sample types, a count and a time. A tick lasts until the next,
  // and the last until `end`.
  void add_ticks(std::vector<V8Tick> ticks, int64_t origin, int64_t end, LabelSetId labels = {});

 private:
  struct Node {
    int64_t id = 0;
    int64_t count = 0;
    V8FrameId frame = kNone<V8FrameId>;
    V8NodeId parent = kNone<V8NodeId>;
    TreeNode as_caller = kNone<TreeNode>;
    bool is_checked = false;
    std::vector<std::pair<int32_t, int64_t>> line_ticks{};
  };

  V8NodeId add_node(const json::Value& node, V8FrameId frame);
  LineTicks lines_of(V8NodeId id);
  StackId stack_of(V8NodeId id, LocationId leaf);
  TreeNode as_caller(V8NodeId id);

  V8Profile& profile_;
  std::string_view count_key_;
  Table<V8NodeId, Node> nodes_;
  std::unordered_map<int64_t, V8NodeId> ids_;
  std::vector<V8NodeId> orphans_;  // nested nodes whose parent has not ended yet
};

}  // namespace profscope
