// speedscope's file format: shared frames, and for each thread either weighted stacks ("sampled")
// or the opening and closing of frames ("evented").
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/json/open_frames.h"
#include "profile/formats/json/speedscope_threads.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

class SpeedscopeReader {
 public:
  explicit SpeedscopeReader(const ReadOptions& options)
      : limits_(options.limits),
        untidy_(options, "samples and events", "mended or skipped"),
        tree_(builder_, options.limits) {}

  Profile read(Input& input) && {
    std::vector<json::Route> routes = threads_.routes(limits_);
    routes.push_back({"shared/frames", [&](const json::Value& frame) { add_frame(frame); }});
    const json::Value document = json::stream(input, limits_, routes);
    json::require_streamed(json::member(document, "shared"), "frames");
    json::require_streamed(document, "profiles");

    builder_.add_sample_type({"samples", "count"});
    for (const SpeedscopeThread& thread : threads_.threads) plan(thread);
    Profile& profile = builder_.profile();
    const json::Number active = json::number(document, "activeProfileIndex", 0);
    for (; !threads_.threads.empty(); threads_.threads.pop_front(), ++thread_index_) {
      const SpeedscopeThread& thread = threads_.threads.front();
      start_thread(thread);
      if (thread_index_ == 0 || active == thread_index_) profile.default_sample_type = unit_.type;
      thread.is_evented ? add_events(thread) : add_samples(thread);
    }
    json::check(untidy_.report(record_count_, profile));
    if (const std::string_view name = json::text(document, "name"); !name.empty()) {
      profile.comments.emplace_back(name);
    }
    return std::move(builder_).finish();
  }

 private:
  void add_frame(const json::Value& frame) {
    const std::string_view name = json::text(frame, "name");
    frames_.push_back(builder_.frame(name.empty() ? "(anonymous)" : name, json::text(frame, "file"),
                                     json::rounded(json::number(frame, "line", 0))));
    // dotnet-trace ends each stack in one of these, which would take all the flat time.
    if (name == "CPU_TIME" || name == "UNMANAGED_CODE_TIME") {
      states_[frames_.back()] = builder_.text_label("state", name);
    }
  }

  // The sample types and the start of time depend on all threads.
  void plan(const SpeedscopeThread& thread) {
    const size_t type = type_index(thread.unit);
    if (thread.unit.is_time()) {
      origin_ = std::min(origin_, json::rounded(thread.start, thread.unit.scale));
    } else if (thread.has_fractions) {
      builder_.profile().sample_types[type].decimals = 3;
    }
  }

  size_t type_index(const SpeedscopeUnit& unit) {
    const std::vector<SampleType>& types = builder_.profile().sample_types;
    for (size_t index = 0; index < types.size(); ++index) {
      if (types[index].type == unit.type) return index;
    }
    return builder_.add_sample_type({std::string(unit.type), std::string(unit.unit)});
  }

  void start_thread(const SpeedscopeThread& thread) {
    unit_ = thread.unit;
    type_ = type_index(unit_);
    if (builder_.profile().sample_types[type_].decimals > 0) unit_.scale *= 1000;
    // Events with no unit still have an order, which the timeline can show.
    is_timed_ = unit_.is_time() || (unit_.type == "weight" && thread.is_evented);
    start_ = thread.start;

    std::string name = thread.name;
    if (name.empty()) name = fmt::format("profile {}", thread_index_ + 1);
    if (const int uses = ++name_uses_[name]; uses > 1) name += fmt::format(" ({})", uses);
    thread_label_ = builder_.text_label("thread", name);
    labels_ = builder_.labels(std::array{thread_label_});
  }

  void add_samples(const SpeedscopeThread& thread) {
    json::Number now = thread.start;
    for_each_record("samples", thread.stacks.size(), [&](size_t index) -> Status {
      TRY_ASSIGN(const StackId written, thread.stacks[index]);
      TRY_ASSIGN(const TreeNode stack, node_of(written));
      TRY_ASSIGN(const json::Number weight, thread.weights[index]);
      add_sample(stack, now, json::rounded(weight, unit_.scale));
      now = weight < 0 ? now - weight : now + weight;
      return {};
    });
  }

  void add_events(const SpeedscopeThread& thread) {
    json::Number now = thread.start;
    OpenFrames open(tree_);
    const auto advance = [&](json::Number time) {
      if (time <= now) return;
      const int64_t duration = json::rounded(json::Number(position(time)) - position(now));
      if (duration > 0 && open.innermost() != TreeNode::kRoot) {
        add_sample(open.innermost(), now, duration);
      }
      now = time;
      open.time_has_passed();
    };
    for_each_record("events", thread.events.size(), [&](size_t index) -> Status {
      TRY_ASSIGN(const SpeedscopeEvent event, thread.events[index]);
      TRY_ASSIGN(const LocationId frame, frame_at(event.frame));
      advance(event.time);
      if (event.opens) {
        open.open(frame);
      } else {
        TRY(open.close(frame));
      }
      if (event.time == now) return {};
      return fail("it is earlier than the event before it, by {:g}",
                  (now - event.time).approximately());
    });
    advance(thread.end);
  }

  // `add(index)` returns what was wrong with a record that it skipped or mended, and throws what
  // refuses the file.
  template <class Add>
  void for_each_record(std::string_view key, size_t count, Add add) {
    for (size_t index = 0; index < count; ++index, ++record_count_) {
      const auto placed = [&](const Error& error) {
        return fail("profiles[{}]: {}[{}]: {}", thread_index_, key, index, error.message);
      };
      const Result<Status> added = json::attempt([&] { return add(index); });
      if (!added) throw json::BadDocument(placed(added.error()));
      if (!*added) untidy_.add(placed(added->error()));
    }
  }

  Result<TreeNode> node_of(StackId written) {
    nodes_.resize(threads_.stack_count(), kNone<TreeNode>);
    if (nodes_[written] != kNone<TreeNode>) return nodes_[written];
    TreeNode node = TreeNode::kRoot;
    for (const LocationId index : threads_.stack(written)) {
      TRY_ASSIGN(const LocationId frame, frame_at(index_of(index)));
      node = tree_.child(node, frame);
    }
    return nodes_[written] = node;
  }

  Result<LocationId> frame_at(uint32_t index) const {
    if (index >= frames_.size()) return fail("there is no frame {}", index);
    return frames_[index];
  }

  int64_t position(json::Number value) const {
    if (!unit_.is_time()) return json::rounded(value - start_, unit_.scale);
    return json::rounded(json::Number(json::rounded(value, unit_.scale)) - origin_);
  }

  void add_sample(TreeNode node, json::Number start, int64_t value) {
    LabelSetId labels = labels_;
    if (tree_.parent(node) != TreeNode::kRoot && states_.contains(tree_.frame(node))) {
      labels = builder_.labels(std::array{thread_label_, states_[tree_.frame(node)]});
      node = tree_.parent(node);
    }
    const StackId stack = json::checked(tree_.stack(node));
    std::array<int64_t, 4> values{1};
    values[type_] = value;
    const int64_t time = is_timed_ ? position(start) : kNoTime;
    builder_.add_sample({stack, labels, time}, std::span(values).first(type_ + 1));
    int64_t& duration = builder_.profile().duration_nanos;
    if (unit_.is_time()) duration = std::max(duration, time + std::abs(value));
  }

  const Limits& limits_;
  SpeedscopeThreads threads_;
  SkippedRecords untidy_;
  int64_t record_count_ = 0;
  ProfileBuilder builder_;
  StackTree tree_;
  std::vector<LocationId> frames_;
  Table<StackId, TreeNode> nodes_;                // of each stack of `threads_`
  std::unordered_map<LocationId, Label> states_;  // the leaves that become labels
  std::unordered_map<std::string, int> name_uses_;
  int64_t origin_ = INT64_MAX;

  // Of the thread being added.
  int64_t thread_index_ = 0;
  SpeedscopeUnit unit_;
  size_t type_ = 0;
  bool is_timed_ = false;
  json::Number start_;
  Label thread_label_{};
  LabelSetId labels_{};
};

}  // namespace

bool is_speedscope(std::string_view head) {
  const auto has = [&](std::string_view key, int64_t depth) {
    return json::mentions_key(head, key, depth);
  };
  return (has("$schema", 1) && contains(head, "speedscope")) ||
         (has("shared", 1) && has("frames", 2)) ||
         (has("profiles", 1) && (has("startValue", 3) || has("weights", 3)));
}

Result<Profile> read_speedscope(Input& input, const ReadOptions& options) {
  return json::attempt([&] { return SpeedscopeReader(options).read(input); });
}

}  // namespace profscope
