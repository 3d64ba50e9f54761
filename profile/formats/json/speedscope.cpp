// speedscope's file format: shared frames, and for each thread either weighted stacks ("sampled")
// or the opening and closing of frames ("evented").
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/json/document.h"
#include "profile/formats/json/open_frames.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/model/builder.h"

namespace profscope {
namespace {

struct SpeedscopeUnit {
  std::string_view name;
  std::string_view type;
  std::string_view unit;
  long double scale = 1;

  bool is_time() const { return type == "time"; }
};

constexpr auto kSpeedscopeUnits = std::to_array<SpeedscopeUnit>({
    {"nanoseconds", "time", "nanoseconds"},
    {"microseconds", "time", "nanoseconds", 1e3L},
    {"milliseconds", "time", "nanoseconds", 1e6L},
    {"seconds", "time", "nanoseconds", 1e9L},
    {"bytes", "space", "bytes"},
    {"none", "weight", "count"},
    {"", "weight", "count"},
});

SpeedscopeUnit speedscope_unit(const json::Value& thread) {
  const std::string_view name = json::text(thread, "unit");
  for (const SpeedscopeUnit& unit : kSpeedscopeUnits) {
    if (unit.name == name) return unit;
  }
  throw json::BadDocument(fail("unknown unit {}", quote(name)));
}

bool is_evented_profile(const json::Value& thread) {
  const std::string_view type = json::text(thread, "type");
  if (type == "evented" || type == "sampled") return type == "evented";
  throw json::BadDocument(fail("the type is {}, not \"sampled\" or \"evented\"", quote(type)));
}

// The time of an event, or the weight of a sample.
std::optional<long double> speedscope_amount(const json::Value& item) {
  const json::Value* const amount = item.is_object() ? json::find(item, "at") : &item;
  return amount != nullptr ? json::as_number(*amount) : std::nullopt;
}

// Where the thread begins, in its own unit.
long double speedscope_start(const json::Value& thread) {
  const long double start = json::number(thread, "startValue", 0);
  if (!is_evented_profile(thread) || json::list(thread, "events").empty()) return start;
  return std::min(start, speedscope_amount(json::list(thread, "events").front()).value_or(start));
}

bool has_fractional_values(const json::Value& thread) {
  const json::Value& items = json::list(thread, is_evented_profile(thread) ? "events" : "weights");
  return std::any_of(items.begin(), items.end(), [](const json::Value& item) {
    const long double value = speedscope_amount(item).value_or(0);
    return value != std::floor(value);
  });
}

class SpeedscopeReader {
 public:
  explicit SpeedscopeReader(const ReadOptions& options)
      : untidy_(options, "samples and events", "mended or skipped"),
        tree_(builder_, options.limits) {}

  Profile read(const json::Value& document) && {
    json::for_each(json::member(document, "shared"), "frames",
                   [&](const json::Value& frame, size_t) { add_frame(frame); });
    builder_.add_sample_type({"samples", "count"});
    json::for_each(document, "profiles", [&](const json::Value& thread, size_t) { plan(thread); });

    Profile& profile = builder_.profile();
    const long double active = json::number(document, "activeProfileIndex", 0);
    json::for_each(document, "profiles", [&](const json::Value& thread, size_t index) {
      start_thread(thread, index);
      if (index == 0 || index == active) profile.default_sample_type = unit_.type;
      is_evented_profile(thread) ? add_events(thread) : add_samples(thread);
    });
    json::check(untidy_.report(record_count_, profile));
    if (const std::string_view name = json::text(document, "name"); !name.empty()) {
      profile.comments.emplace_back(name);
    }
    return std::move(builder_).finish();
  }

 private:
  struct Event {
    long double time = 0;
    LocationId frame{};
    bool opens = false;
  };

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
  void plan(const json::Value& thread) {
    const SpeedscopeUnit unit = speedscope_unit(thread);
    const size_t type = type_index(unit);
    if (unit.is_time()) {
      origin_ = std::min(origin_, speedscope_start(thread) * unit.scale);
    } else if (has_fractional_values(thread)) {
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

  void start_thread(const json::Value& thread, size_t index) {
    unit_ = speedscope_unit(thread);
    type_ = type_index(unit_);
    unit_.scale *= std::pow(10.0L, builder_.profile().sample_types[type_].decimals);
    // Events with no unit still have an order, which the timeline can show.
    is_timed_ = unit_.is_time() || (unit_.type == "weight" && is_evented_profile(thread));
    thread_origin_ = unit_.is_time() ? origin_ : speedscope_start(thread) * unit_.scale;

    std::string name(json::text(thread, "name"));
    if (name.empty()) name = fmt::format("profile {}", index + 1);
    if (const int uses = ++name_uses_[name]; uses > 1) name += fmt::format(" ({})", uses);
    thread_label_ = builder_.text_label("thread", name);
    labels_ = builder_.labels(std::array{thread_label_});
    thread_index_ = index;
  }

  void add_samples(const json::Value& thread) {
    const json::Value& weights = json::list(thread, "weights");
    if (const size_t count = json::list(thread, "samples").size(); count != weights.size()) {
      throw json::BadDocument(fail("{} samples but {} weights", count, weights.size()));
    }
    long double now = speedscope_start(thread);
    TreeNode stack = TreeNode::kRoot;
    for_each_record(thread, "samples", [&](const json::Value& frames, size_t index) -> Status {
      TRY_ASSIGN(const long double weight, json::attempt([&] {
                   stack = read_stack(frames);
                   return json::number(weights[index]);
                 }));
      add_sample(stack, now, json::rounded(weight * unit_.scale));
      now += std::abs(weight);
      return {};
    });
  }

  void add_events(const json::Value& thread) {
    long double now = speedscope_start(thread);
    OpenFrames open(tree_);
    const auto advance = [&](long double time) {
      if (time <= now) return;
      const int64_t duration = position(time) - position(now);
      if (duration > 0 && open.innermost() != TreeNode::kRoot) {
        add_sample(open.innermost(), now, duration);
      }
      now = time;
      open.time_has_passed();
    };
    for_each_record(thread, "events", [&](const json::Value& item, size_t) -> Status {
      TRY_ASSIGN(const Event event, json::attempt([&] { return read_event(item); }));
      advance(event.time);
      if (event.opens) {
        open.open(event.frame);
      } else {
        TRY(open.close(event.frame));
      }
      if (event.time == now) return {};
      return fail("it is earlier than the event before it, by {:g}",
                  static_cast<double>(now - event.time));
    });
    advance(json::number(thread, "endValue", now));
  }

  // `add(item, index)` returns what was wrong with a record that it skipped or mended.
  template <class Add>
  void for_each_record(const json::Value& thread, std::string_view key, Add add) {
    json::for_each(thread, key, [&](const json::Value& item, size_t index) {
      ++record_count_;
      if (const Status added = add(item, index); !added) {
        untidy_.add(
            fail("profiles[{}]: {}[{}]: {}", thread_index_, key, index, added.error().message));
      }
    });
  }

  TreeNode read_stack(const json::Value& frames) {
    if (!frames.is_array()) throw json::BadDocument({"expected a list of frames"});
    TreeNode stack = TreeNode::kRoot;
    for (const json::Value& frame : frames) stack = tree_.child(stack, frame_at(frame));
    return stack;
  }

  Event read_event(const json::Value& event) const {
    const std::string_view type = json::text(event, "type");
    if (type != "O" && type != "C") {
      throw json::BadDocument(fail("unknown type of event {}", quote(type)));
    }
    return {json::number(json::member(event, "at")), frame_at(json::member(event, "frame")),
            type == "O"};
  }

  LocationId frame_at(const json::Value& index) const {
    // JavaScript takes [3] as the index 3, so speedscope opens such files, and they get written.
    const bool is_wrapped = index.is_array() && index.size() == 1;
    const int64_t number = json::rounded(json::number(is_wrapped ? index.front() : index));
    if (number < 0 || std::cmp_greater_equal(number, frames_.size())) {
      throw json::BadDocument(fail("there is no frame {}", number));
    }
    return frames_[static_cast<size_t>(number)];
  }

  int64_t position(long double value) const {
    return json::rounded(value * unit_.scale - thread_origin_);
  }

  void add_sample(TreeNode node, long double start, int64_t value) {
    LabelSetId labels = labels_;
    if (tree_.parent(node) != TreeNode::kRoot && states_.contains(tree_.frame(node))) {
      labels = builder_.labels(std::array{thread_label_, states_[tree_.frame(node)]});
      node = tree_.parent(node);
    }
    const Result<StackId> stack = tree_.stack(node);
    if (!stack) throw json::BadDocument(stack.error());
    std::array<int64_t, 4> values{1};
    values[type_] = value;
    const int64_t time = is_timed_ ? position(start) : kNoTime;
    builder_.add_sample({*stack, labels, time}, std::span(values).first(type_ + 1));
    int64_t& duration = builder_.profile().duration_nanos;
    if (unit_.is_time()) duration = std::max(duration, time + std::abs(value));
  }

  SkippedRecords untidy_;
  int64_t record_count_ = 0;
  ProfileBuilder builder_;
  StackTree tree_;
  std::vector<LocationId> frames_;
  std::unordered_map<LocationId, Label> states_;  // the leaves that become labels
  std::unordered_map<std::string, int> name_uses_;
  long double origin_ = std::numeric_limits<long double>::max();

  // Of the thread being read.
  size_t thread_index_ = 0;
  SpeedscopeUnit unit_;
  size_t type_ = 0;
  bool is_timed_ = false;
  long double thread_origin_ = 0;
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
  return json::read_json(input, options.limits, [&](const json::Value& document) {
    return SpeedscopeReader(options).read(document);
  });
}

}  // namespace profscope
