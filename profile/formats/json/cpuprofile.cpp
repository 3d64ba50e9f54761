// V8's .cpuprofile: a call tree, and the node that was running at each sample. Today's files list
// the "nodes" and give "timeDeltas"; early ones nest them under "head" and give "timestamps".
#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/json/document.h"
#include "profile/formats/json/line_ticks.h"
#include "profile/formats/json/v8_functions.h"
#include "profile/formats/readers.h"
#include "profile/formats/stack_tree.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

class CpuprofileReader {
 public:
  CpuprofileReader(const json::Value& document, const Limits& limits)
      : document_(document),
        is_nested_(json::find(document, "head") != nullptr),
        tree_(builder_, limits) {}

  Profile read() && {
    is_nested_ ? read_nested_nodes() : read_listed_nodes();
    add_locations();
    const long double unit = is_nested_ ? 1e9L : 1e3L;
    start_ = json::rounded(json::number(document_, "startTime", 0) * unit);
    end_ = json::rounded(json::number(document_, "endTime", 0) * unit);
    builder_.add_sample_type({"samples", "count"});

    std::vector<Tick> ticks = read_ticks();
    if (ticks.empty()) {
      add_hit_counts();
    } else if (read_times(ticks)) {
      add_timed(ticks);
    } else {
      for (Node& node : nodes_) node.hits = 0;
      for (const Tick& tick : ticks) ++nodes_[tick.node].hits;
      add_hit_counts();
    }
    return std::move(builder_).finish();
  }

 private:
  static constexpr size_t kNoNode = SIZE_MAX;

  struct Node {
    const json::Value* source = nullptr;
    LocationId location{};  // as a caller: its declaration, since V8 records no line of a call
    LineTicks lines{};      // as the leaf
    size_t parent = kNoNode;
    int64_t hits = 0;
    bool is_root = false;  // V8's "(root)", which is no function
  };
  struct Tick {
    size_t node = 0;
    int64_t time = 0;
  };

  void read_listed_nodes() {
    json::for_each(document_, "nodes", [&](const json::Value& node, size_t) {
      add_node(node, json::member(node, "callFrame"), kNoNode);
    });
    json::for_each(document_, "nodes", [&](const json::Value& node, size_t index) {
      if (const json::Value* parent = json::find(node, "parent")) {
        nodes_[index].parent = node_index(*parent);
      }
      if (json::find(node, "children") == nullptr) return;
      json::for_each(node, "children", [&](const json::Value& child, size_t) {
        nodes_[node_index(child)].parent = index;
      });
    });
  }

  void read_nested_nodes() {
    std::vector<std::pair<const json::Value*, size_t>> pending{
        {&json::member(document_, "head"), kNoNode}};
    while (!pending.empty()) {
      const auto [node, parent] = pending.back();
      pending.pop_back();
      add_node(*node, *node, parent);
      if (json::find(*node, "children") == nullptr) continue;
      for (const json::Value& child : json::list(*node, "children")) {
        pending.emplace_back(&child, nodes_.size() - 1);
      }
    }
  }

  void add_node(const json::Value& node, const json::Value& frame, size_t parent) {
    // Lines count from 0 in a "callFrame", and from 1 in the early files.
    frames_.push_back(read_v8_frame(frame, is_nested_ ? 1 : 0));
    indexes_[json::rounded(json::number(node, "id", 0))] = nodes_.size();
    nodes_.push_back({.source = &node,
                      .parent = parent,
                      .hits = json::rounded(json::number(node, "hitCount", 0)),
                      .is_root = frames_.back().name == "(root)"});
  }

  void add_locations() {
    const std::vector<FunctionId> functions = add_v8_functions(frames_, builder_);
    for (size_t index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      const V8Frame& frame = frames_[index];
      const auto location_at = [&](int64_t line) {
        return builder_.location(kNone<MappingId>, 0, std::array{Line{functions[index], line}});
      };
      node.location = location_at(frame.line);
      // A built-in has no file, but has ticks on its caller's lines.
      if (!frame.file.empty() && json::find(*node.source, "positionTicks") != nullptr) {
        json::for_each(*node.source, "positionTicks", [&](const json::Value& entry, size_t) {
          // A line above the declaration is of an inlined function, perhaps in another file.
          const int64_t line = std::max(json::rounded(json::number(entry, "line", 0)), frame.line);
          node.lines.add(location_at(line), json::rounded(json::number(entry, "ticks", 0)));
        });
      }
      const long double unplaced = std::max<int64_t>(node.hits, 1) - node.lines.total();
      if (unplaced > 0) node.lines.add(node.location, json::rounded(unplaced));
    }
  }

  size_t node_index(const json::Value& id) const {
    const int64_t number = json::rounded(json::number(id));
    const auto found = indexes_.find(number);
    if (found == indexes_.end()) throw json::BadDocument(fail("no node has the ID {}", number));
    return found->second;
  }

  std::vector<Tick> read_ticks() const {
    std::vector<Tick> ticks;
    if (json::find(document_, "samples") == nullptr) return ticks;
    json::for_each(document_, "samples",
                   [&](const json::Value& id, size_t) { ticks.push_back({node_index(id)}); });
    return ticks;
  }

  // Says whether the file has any.
  bool read_times(std::vector<Tick>& ticks) {
    const bool are_deltas = json::find(document_, "timeDeltas") != nullptr;
    const std::string_view key = are_deltas ? "timeDeltas" : "timestamps";
    if (json::find(document_, key) == nullptr) return false;
    if (const size_t count = json::list(document_, key).size(); count < ticks.size()) {
      throw json::BadDocument(fail("{} samples but only {} {}", ticks.size(), count, key));
    }
    int64_t time = start_;
    json::for_each(document_, key, [&](const json::Value& microseconds, size_t index) {
      time = json::rounded(json::number(microseconds) * 1000 + (are_deltas ? time : 0));
      if (index < ticks.size()) ticks[index].time = time;
      end_ = std::max(end_, time);
    });
    // Samples from the profiler's two queues interleave, which shows as a negative delta.
    std::stable_sort(ticks.begin(), ticks.end(),
                     [](const Tick& a, const Tick& b) { return a.time < b.time; });
    // An early file's start is rounded to a second.
    start_ = are_deltas ? std::min(start_, ticks.front().time) : ticks.front().time;
    return true;
  }

  // A sample lasts until the next one.
  void add_timed(const std::vector<Tick>& ticks) {
    add_time_type();
    for (size_t index = 0; index < ticks.size(); ++index) {
      const Tick& tick = ticks[index];
      const int64_t next = index + 1 < ticks.size() ? ticks[index + 1].time : end_;
      const LocationId leaf = nodes_[tick.node].lines.deal();
      builder_.add_sample({.stack = stack_of(tick.node, leaf), .time = tick.time - start_},
                          std::array{int64_t{1}, next - tick.time});
    }
  }

  // With no times, each hit gets an equal share of the duration.
  void add_hit_counts() {
    long double total = 0;
    for (const Node& node : nodes_) total += std::max<int64_t>(node.hits, 0);
    if (end_ > start_) add_time_type();
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].hits <= 0) continue;
      nodes_[index].lines.deal_all(nodes_[index].hits, [&](LocationId leaf, int64_t hits) {
        std::vector values{hits};
        if (end_ > start_) values.push_back(json::rounded(hits / total * (end_ - start_)));
        builder_.add_sample(SampleKey{stack_of(index, leaf)}, values);
      });
    }
  }

  void add_time_type() {
    builder_.add_sample_type({"cpu", "nanoseconds"});
    builder_.profile().duration_nanos = end_ - start_;
  }

  // `leaf` is one of the node's lines.
  StackId stack_of(size_t index, LocationId leaf) {
    const Result<StackId> stack = tree_.stack(tree_.child(as_caller(nodes_[index].parent), leaf));
    if (!stack) throw json::BadDocument(stack.error());
    return *stack;
  }

  TreeNode as_caller(size_t index) {
    callers_.resize(nodes_.size(), kNone<TreeNode>);
    std::vector<size_t> unplaced;
    for (; index != kNoNode && callers_[index] == kNone<TreeNode>; index = nodes_[index].parent) {
      if (nodes_[index].is_root && nodes_[index].parent == kNoNode) continue;
      if (unplaced.size() == nodes_.size()) throw json::BadDocument({"a node is its own ancestor"});
      unplaced.push_back(index);
    }
    TreeNode place = index == kNoNode ? TreeNode::kRoot : callers_[index];
    for (auto at = unplaced.rbegin(); at != unplaced.rend(); ++at) {
      place = callers_[*at] = tree_.child(place, nodes_[*at].location);
    }
    return place;
  }

  const json::Value& document_;
  bool is_nested_;
  ProfileBuilder builder_;
  StackTree tree_;
  std::vector<Node> nodes_;
  std::vector<V8Frame> frames_;  // of each node
  std::unordered_map<int64_t, size_t> indexes_;
  std::vector<TreeNode> callers_;  // of each node that has called
  int64_t start_ = 0;
  int64_t end_ = 0;
};

}  // namespace

bool is_cpuprofile(std::string_view head) {
  const auto has = [&](std::string_view key) { return json::mentions_key(head, key); };
  // Other formats have the same keys deeper down, and a .heapprofile has the same tree.
  const int64_t top = json::mentions_key(head, "profile", 1) ? 2 : 1;
  const auto has_at_top = [&](std::string_view key) { return json::mentions_key(head, key, top); };
  return (has_at_top("nodes") && has("callFrame")) || has_at_top("timeDeltas") ||
         (has_at_top("head") && has("functionName") && !has("selfSize"));
}

Result<Profile> read_cpuprofile(Input& input, const ReadOptions& options) {
  return json::read_json(input, options.limits, [&](const json::Value& document) {
    // The inspector's reply to Profiler.stop wraps the profile.
    const json::Value* const wrapped = json::find(document, "profile");
    return CpuprofileReader(wrapped != nullptr ? *wrapped : document, options.limits).read();
  });
}

}  // namespace profscope
