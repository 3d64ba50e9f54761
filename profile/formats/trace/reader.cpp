// The Trace Event Format of Chrome, which Node, clang and py-spy also write: a list of events,
// alone or under "traceEvents". An event's "ph" says what it is, and its times are microseconds.
#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/json/stream.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/trace/cpu_profiles.h"
#include "profile/formats/trace/spans.h"
#include "profile/formats/trace/threads.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// Chrome and Node write async spans and instants of these categories for every frame or callback.
// On the timeline they would bury the program's own.
bool is_trace_bookkeeping(const json::Value& event) {
  constexpr std::array kCategories{"devtools.timeline", "cc,benchmark", "node.async_hooks",
                                   "node.environment"};
  const std::string_view categories = json::text(event, "cat");
  return std::ranges::any_of(kCategories, [&](auto part) { return contains(categories, part); });
}

// Null unless "args" is an object and has it.
const json::Value* trace_argument(const json::Value& event, std::string_view key) {
  const json::Value* const arguments = json::find(event, "args");
  return arguments != nullptr && arguments->is_object() ? json::find(*arguments, key) : nullptr;
}

std::string_view trace_argument_text(const json::Value& event, std::string_view key) {
  const json::Value* const value = trace_argument(event, key);
  return value != nullptr && value->is_string() ? value->get_ref<const std::string&>()
                                                : std::string_view();
}

std::string_view trace_event_name(const json::Value& event) {
  const std::string_view name = json::text(event, "name");
  return name.empty() ? "(unnamed)" : name;
}

class TraceReader {
 public:
  explicit TraceReader(const ReadOptions& options)
      : options_(options), untidy_(options, "events"), v8_(options), cpu_profiles_(v8_) {}

  Profile read(Input& input) && {
    const auto from = [this](std::string_view list) {
      return [this, list](const json::Value& event) { add_or_skip(list, event); };
    };
    int64_t other_samples = 0;
    Status whole;
    try {
      json::stream(input, options_.limits,
                   {{"traceEvents", from("traceEvents")},
                    {"", from("")},
                    {"samples", [&](const json::Value&) { ++other_samples; }},
                    {"stackFrames"},
                    {"metadata"}});
    } catch (const json::CutOff& cut) {
      // The format lets a program that dies leave the list open.
      whole = Error{cut.what()};
    }
    Profile& profile = builder_.profile();
    json::check(untidy_.report(event_count_, profile));
    const bool is_sampled = cpu_profiles_.finish(extent_);
    if (other_samples > 0) {
      profile.notes.emplace_back("its \"samples\" and \"stackFrames\" are not read");
    }
    if (extent_.start > extent_.end) {
      json::check(whole);
      profile.notes.insert(profile.notes.begin(), "the trace has no spans, markers or CPU profile");
      throw json::BadDocument({join(profile.notes, "; ")});
    }
    // read_profile says so itself if it is the compressed data that is cut off.
    if (!whole && input.status()) {
      profile.notes.push_back(fmt::format(
          "the trace is cut off after {} bytes; the events before that were read", input.offset()));
    }
    build(is_sampled, !whole);
    return std::move(builder_).finish();
  }

 private:
  void add_or_skip(std::string_view list, const json::Value& event) {
    try {
      // Some writers end with {}, to be spared the last comma.
      if (!event.is_object() || !event.empty()) add_event(event);
    } catch (const json::BadDocument& bad) {
      untidy_.add(fail("{}[{}]: {}", list, event_count_, bad.what()));
    }
    ++event_count_;
  }

  void add_event(const json::Value& event) {
    const std::string_view phase = json::text(event, "ph");
    if (phase.size() != 1) throw json::BadDocument({"expected one letter for \"ph\""});
    const std::string_view name = json::text(event, "name");
    // clang-format off
    switch (phase.front()) {
      case 'X': return add_span(event);
      case 'B': return add_edge(event, true);
      case 'E': return add_edge(event, false);
      case 'b': case 'S': return add_async_edge(event, false);
      case 'e': case 'F': return add_async_edge(event, true);
      case 'i': case 'I': case 'R': case 'n':
        if (name != "CpuProfile") return add_marker(event);
        return cpu_profiles_.add_whole(event, time_of(event), threads_.of(event));
      case 'C': return add_counters(event);
      case 'M': return threads_.add_metadata(event);
      case 'P':
        if (name == "Profile") cpu_profiles_.start(event, time_of(event), threads_.of(event));
        if (name == "ProfileChunk") cpu_profiles_.add_chunk(event, time_of(event));
        return;
      default: return;  // flows, objects and memory dumps
    }
    // clang-format on
  }

  static int64_t time_of(const json::Value& event) {
    return json::rounded(json::number(json::member(event, "ts")), 1000);
  }

  // The thread of an event that is kept.
  TraceThread& thread_at(const json::Value& event, int64_t time) {
    TraceThread& thread = threads_.of(event);
    thread.last_time = std::max(thread.last_time, time);
    extent_.include(time);
    return thread;
  }

  void add_span(const json::Value& event) {
    // clang ends with a sum for each kind of span, each posing as a thread.
    if (trace_argument(event, "avg ms") != nullptr &&
        json::text(event, "name").starts_with("Total ")) {
      return;
    }
    TraceSpan span{time_of(event), kUnfinished, frame_of(event), detail_of(event)};
    // Chrome leaves out the duration of a span that was still open, and Perfetto writes -1.
    if (const json::Number duration = json::number(event, "dur", -1); duration != -1) {
      if (duration < 0) throw json::BadDocument({"\"dur\" is negative"});
      span.end = json::rounded(span.start + json::rounded(duration, 1000));
      thread_at(event, span.end);
    }
    thread_at(event, span.start).spans.push_back(span);
  }

  void add_edge(const json::Value& event, bool begins) {
    const int64_t time = time_of(event);
    const TraceEdge edge =
        begins ? TraceEdge{time, frame_of(event), detail_of(event)} : TraceEdge{time};
    thread_at(event, time).edges.push_back(edge);
  }

  // py-spy gives a function's file and line.
  LocationId frame_of(const json::Value& event) {
    const std::string_view file = trace_argument_text(event, "filename");
    const json::Value* const line = file.empty() ? nullptr : trace_argument(event, "line");
    if (line == nullptr) return builder_.frame(trace_event_name(event));
    return builder_.frame(trace_event_name(event), file, v8_position(line, 1) + 1);
  }

  LocationId detail_of(const json::Value& event) {
    const std::string_view detail = trace_argument_text(event, kDetailKey);
    return detail.empty() ? kNone<LocationId> : builder_.frame(detail);
  }

  void add_async_edge(const json::Value& event, bool is_end) {
    if (is_trace_bookkeeping(event)) return;
    const json::Value* const scoped = json::find(event, "id2");
    const std::string id = scoped != nullptr
                               ? trace_id(*scoped, "local") + trace_id(*scoped, "global")
                               : trace_id(event, "id");
    const AsyncEdge edge{time_of(event),
                         hash_fields(hash_text(json::text(event, "cat")), hash_text(id)),
                         builder_.string(trace_event_name(event)),
                         builder_.string(trace_argument_text(event, kDetailKey)), is_end};
    threads_.async_edges[thread_at(event, edge.time).pid].push_back(edge);
  }

  void add_marker(const json::Value& event) {
    const Marker marker{
        time_of(event), kNone<TrackId>, builder_.string(trace_event_name(event)),
        is_trace_bookkeeping(event) ? Marker::Kind::kMessage : Marker::Kind::kMarker};
    thread_at(event, marker.time).markers.push_back(marker);
  }

  // Each argument is a series. -trace_event writes one, under the name of its unit.
  void add_counters(const json::Value& event) {
    const int64_t time = time_of(event);
    const json::Value& series = json::member(event, "args");
    if (!series.is_object()) throw json::BadDocument({"expected an object for \"args\""});
    for (const auto& [key, value] : series.get_ref<const json::Value::object_t&>()) {
      const std::optional<json::Number> number = json::as_number(value);
      if (!number) continue;
      const bool is_unit = key == "bytes" || key == "count";
      std::string name(trace_event_name(event));
      if (series.size() > 1 || (!is_unit && key != "value")) name += " " + key;
      readings_.push_back({time, json::rounded(*number), builder_.string(name),
                           is_unit ? builder_.string(key) : StringId::kEmpty});
      extent_.include(time);
    }
  }

  void build(bool is_sampled, bool is_cut_off) {
    threads_.finish(builder_);
    Profile& profile = builder_.profile();
    profile.duration_nanos = extent_.end - extent_.start;
    profile.default_sample_type = is_sampled ? "cpu" : kSpanType;
    if (is_sampled) profile.sample_types = {{"samples", "count"}, {"cpu", "nanoseconds"}};
    const size_t span_type = builder_.add_sample_type({std::string(kSpanType), "nanoseconds"});
    if (is_sampled) cpu_profiles_.add_samples(extent_.start);

    TraceSpanWriter spans(builder_, v8_.stacks, extent_, span_type);
    for (TraceThread& thread : threads_) {
      if (thread.labels.empty()) continue;
      const StringId name = builder_.string(thread.name);
      const TrackId track = builder_.add_track({name, Track::Kind::kSpans, name});
      // After a cut, nothing says that a span was still open when other threads' events end.
      spans.add_thread(thread, track, is_cut_off ? thread.last_time : extent_.end);
      for (; !thread.markers.empty(); thread.markers.pop_front()) {
        const Marker& marker = thread.markers.front();
        builder_.add_marker({marker.time - extent_.start, track, marker.name, marker.kind});
      }
    }
    for (auto& [pid, edges] : threads_.async_edges) {
      spans.add_async(std::move(edges), trim(threads_.process_name(pid) + " async"));
    }
    spans.finish();
    for (; !readings_.empty(); readings_.pop_front()) {
      readings_.front().time -= extent_.start;
      builder_.add_reading(readings_.front());
    }
  }

  const ReadOptions& options_;
  SkippedRecords untidy_;
  int64_t event_count_ = 0;
  V8Profile v8_;
  ProfileBuilder& builder_ = v8_.builder;
  TraceCpuProfiles cpu_profiles_;
  TraceThreads threads_;
  std::deque<Reading> readings_;
  TraceExtent extent_;
};

}  // namespace

bool is_trace_events(std::string_view head) {
  head = trim(head);
  if (consume_prefix(head, "[")) return json::mentions_key(head, "ph", 1);
  return json::mentions_key(head, "traceEvents", 1);
}

Result<Profile> read_trace_events(Input& input, const ReadOptions& options) {
  return json::attempt([&] { return TraceReader(options).read(input); });
}

}  // namespace profscope
