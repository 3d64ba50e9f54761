// V8's .cpuprofile: a call tree, and the node that was running at each sample. Today's files list
// the "nodes" and give "timeDeltas"; early ones nest them under "head" and give "timestamps".
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/json/document.h"
#include "profile/formats/readers.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

// -1 if it has none. Converters from other profilers write it as a string.
int64_t v8_line_number(const json::Value& frame) {
  const json::Value* const line = json::find(frame, "lineNumber");
  if (line == nullptr || !line->is_string())
    return json::rounded(json::number(frame, "lineNumber", -1));
  return std::min<int64_t>(parse_int(json::text(frame, "lineNumber")).value_or(-1), INT32_MAX);
}

class CpuprofileReader {
 public:
  CpuprofileReader(const json::Value& document, const Limits& limits)
      : document_(document), budget_(limits), is_nested_(json::find(document, "head") != nullptr) {}

  Profile read() && {
    is_nested_ ? read_nested_nodes() : read_listed_nodes();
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
    LocationId location{};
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
    std::string_view file = json::text(frame, "url");
    consume_prefix(file, "file://");
    // Lines count from 0 in a "callFrame", and from 1 in the early files.
    const int64_t line = std::max<int64_t>(0, v8_line_number(frame) + (is_nested_ ? 0 : 1));
    std::string name(json::text(frame, "functionName"));
    // Reports group by name, and would add all anonymous functions together.
    if (name.empty()) {
      name = file.empty() ? "(anonymous)" : fmt::format("(anonymous {}:{})", base_name(file), line);
    }
    const std::array lines{Line{builder_.function(name, file, line), line}};
    indexes_[json::rounded(json::number(node, "id", 0))] = nodes_.size();
    nodes_.push_back({builder_.location(kNone<MappingId>, 0, lines), parent,
                      json::rounded(json::number(node, "hitCount", 0)), name == "(root)"});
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
      builder_.add_sample(stack_of(tick.node), std::array{int64_t{1}, next - tick.time},
                          LabelSetId::kEmpty, tick.time - start_);
    }
  }

  // With no times, each hit gets an equal share of the duration.
  void add_hit_counts() {
    long double total = 0;
    for (const Node& node : nodes_) total += std::max<int64_t>(node.hits, 0);
    if (end_ > start_) add_time_type();
    for (size_t index = 0; index < nodes_.size(); ++index) {
      const int64_t hits = nodes_[index].hits;
      if (hits <= 0) continue;
      std::vector values{hits};
      if (end_ > start_) values.push_back(json::rounded(hits / total * (end_ - start_)));
      builder_.add_sample(stack_of(index), values);
    }
  }

  void add_time_type() {
    builder_.add_sample_type({"cpu", "nanoseconds"});
    builder_.profile().duration_nanos = end_ - start_;
  }

  const std::vector<LocationId>& stack_of(size_t index) {
    stack_.clear();
    for (; index != kNoNode; index = nodes_[index].parent) {
      const Node& node = nodes_[index];
      if (node.is_root && node.parent == kNoNode && !stack_.empty()) break;
      if (stack_.size() == nodes_.size()) throw json::BadDocument({"a node is its own ancestor"});
      stack_.push_back(node.location);
    }
    json::check(budget_.spend(stack_.size()));
    return stack_;
  }

  const json::Value& document_;
  StackBudget budget_;
  bool is_nested_;
  ProfileBuilder builder_;
  std::vector<Node> nodes_;
  std::unordered_map<int64_t, size_t> indexes_;
  std::vector<LocationId> stack_;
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
