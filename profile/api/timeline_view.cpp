// The `timeline` view of docs/time.md.
#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/time/timeline.h"
#include "profile/query/time/trace_spans.h"
#include "profile/query/totals/label_totals.h"

namespace profscope {
namespace {

// In the order of their enums.
constexpr std::string_view kLaneKindNames[] = {"markers", "processor", "thread", "spans",
                                               "samples"};
constexpr std::string_view kIntervalKindNames[] = {"span", "running", "gc", "blocked", "idle"};

Result<TimelineWindow> parse_timeline_window(const Parameters& parameters) {
  TimelineWindow window;
  const Result<TimeRange> times = parse_time_range(parameters.text("window"));
  if (!times)
    return fail("invalid window {}: expected START:END", quote(parameters.text("window")));
  window.times = *times;
  TRY_ASSIGN(const int64_t width, parameters.integer("width", 1200, 1, 8000));
  TRY_ASSIGN(const int64_t first_row, parameters.integer("first_row", 0));
  TRY_ASSIGN(const int64_t row_count, parameters.integer("rows", 60, 1, 500));
  window.width = static_cast<size_t>(width);
  window.first_row = static_cast<size_t>(first_row);
  window.row_count = static_cast<size_t>(row_count);
  window.open = split(parameters.text("open"), '.');
  window.closed = split(parameters.text("closed"), '.');
  return window;
}

// Many boxes show the same thing, which is written once.
class TimelineItems {
 public:
  explicit TimelineItems(const Selection& selection)
      : selection_(selection), profile_(selection.profile) {}

  size_t index_of_item(const TimelineBox& box) {
    const Identity identity = identify(box);
    const auto [entry, is_new] = indexes_.try_emplace(identity, examples_.size());
    if (is_new) examples_.push_back(&box);
    return entry->second;
  }

  void write(JsonWriter& json, const LabelPredicate& is_sought) const {
    for (const TimelineBox* box : examples_) {
      json.object([&] {
        write_item(json, *box);
        const std::optional<std::string> text = event_text(*box);
        if (!text) return;
        json.field("short", *text);
        json.field("found", is_sought(*text));
      });
    }
  }

 private:
  using Identity = std::tuple<NodeId, int, StringId, LabelSetId>;

  static Identity identify(const TimelineBox& box) {
    if (const Interval* interval = box.interval) {
      return {box.node, static_cast<int>(interval->kind), interval->name, interval->labels};
    }
    if (const Marker* marker = box.marker) {
      return {box.node, -1 - static_cast<int>(marker->kind), marker->name, {}};
    }
    return {box.node, INT32_MAX, box.span == nullptr ? StringId::kEmpty : box.span->key,
            box.labels};
  }

  void write_item(JsonWriter& json, const TimelineBox& box) const {
    if (box.interval != nullptr) {
      json.field("kind", kIntervalKindNames[static_cast<size_t>(box.interval->kind)]);
      json.field("name", profile_.text(box.interval->name));
      write_labels(json, box.interval->labels);
    } else if (box.marker != nullptr) {
      json.field("kind", marker_kind_name(*box.marker));
      json.field("name", profile_.text(box.marker->name));
    } else if (box.span != nullptr) {
      json.field("kind", "trace");
      json.field("name", endpoint_of(profile_, box.labels));
      json.field("id", label_value_text(profile_, *box.span));
      write_labels(json, box.labels);
    } else {
      json.field("kind", "frame");
      write_node(json, selection_, box.node);
    }
  }

  // What the box says. Nothing for a frame, which the `search` view finds by its key.
  std::optional<std::string> event_text(const TimelineBox& box) const {
    if (box.interval != nullptr) return interval_text(*box.interval);
    if (box.marker != nullptr) return std::string(profile_.text(box.marker->name));
    if (box.span == nullptr) return std::nullopt;
    const std::string endpoint(endpoint_of(profile_, box.labels));
    const std::string id = label_value_text(profile_, *box.span);
    return endpoint.empty() ? "span " + id : endpoint + " · " + id;
  }

  std::string interval_text(const Interval& interval) const {
    const std::string_view name = profile_.text(interval.name);
    if (interval.kind == Interval::Kind::kRunning && name == "running") {
      for (const Label& label : profile_.label_sets[selection_.shown_labels[interval.labels]]) {
        if (profile_.text(label.key) != "thread") continue;
        return "thread " + label_value_text(profile_, label);
      }
    }
    const Label* const detail =
        profile_.label_sets.find(interval.labels, profile_.strings.find(kDetailKey));
    if (detail == nullptr) return std::string(name);
    const std::string text = label_value_text(profile_, *detail);
    return fmt::format("{} {}", name, text.starts_with('/') ? base_name(text) : text);
  }

  void write_labels(JsonWriter& json, LabelSetId set) const {
    json.array("labels", [&] {
      for (const Label& label : profile_.label_sets[selection_.shown_labels[set]]) {
        json.array([&] {
          json.value(profile_.text(label.key));
          json.value(label_value_text(profile_, label));
        });
      }
    });
  }

  const Selection& selection_;
  const Profile& profile_;
  std::map<Identity, size_t> indexes_;
  std::vector<const TimelineBox*> examples_;
};

// For the thread of a track, whose label may be a number or text.
std::string track_filter(const Profile& profile, std::string_view id) {
  for (const StringId key : thread_keys(profile, "")) {
    for (const LabelSetId set : profile.label_sets.ids()) {
      const Label* label = profile.label_sets.find(set, key);
      if (label == nullptr || label_value_text(profile, *label) != id) continue;
      return LabelKeyTotals{.key = profile.text(key)}.filter(profile, *label);
    }
  }
  return "";
}

void write_timeline_lane(JsonWriter& json, const Profile& profile, const TimelineLane& shown,
                         TimelineItems& items) {
  const Lane& lane = *shown.lane;
  json.field("key", shown.key);
  json.field("name", lane.title());
  json.field("kind", kLaneKindNames[static_cast<size_t>(lane.kind)]);
  json.field("value", lane.value);
  if (lane.kind == Lane::Kind::kSamples && !lane.thread.id.empty()) {
    const LabelKeyTotals key{.key = profile.text(lane.thread.label.key)};
    json.field("filter", key.filter(profile, lane.thread.label));
  } else if (!lane.thread.id.empty()) {
    json.field("filter", track_filter(profile, lane.thread.id));
  }
  json.field("can_open", shown.can_open);
  json.field("open", shown.is_open);
  json.field("row", shown.row);
  json.field("rows", shown.row_count);
  json.field("cut_rows", shown.cut_rows);
  json.column("busy", shown.busy);
  json.object("boxes", [&] {
    using Box = const TimelineBox&;
    json.column("row", shown.boxes, [](Box box) { return box.row; });
    json.column("start", shown.boxes, [](Box box) { return box.start; });
    json.column("length", shown.boxes, [](Box box) { return box.end - box.start; });
    json.column("item", shown.boxes, [&](Box box) { return items.index_of_item(box); });
    json.column("several", shown.boxes, [](Box box) { return box.several ? 1 : 0; });
  });
}

void write_trace_spans(JsonWriter& json, const Lanes& lanes) {
  constexpr size_t kMostListedSpans = 20;
  std::vector<TraceSpan> spans = list_trace_spans(lanes);
  json.field("span_count", spans.size());
  spans.resize(std::min(spans.size(), kMostListedSpans));
  json.array("spans", [&] {
    for (const TraceSpan& span : spans) {
      json.object([&] {
        json.field("id", label_value_text(lanes.selection.profile, *span.label));
        json.field("name", span.endpoint);
        json.field("value", span.value);
        json.field("start", span.start);
        json.field("end", span.end);
      });
    }
  });
}

}  // namespace

Status timeline_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const TimelineWindow window, parse_timeline_window(parameters));
  TRY_ASSIGN(const LabelPredicate is_sought, search_of(parameters, query.environment));
  TRY_ASSIGN(const Shared<Lanes> shared, find_lanes(query));
  const Lanes& lanes = *shared;
  const Timeline timeline = draw_timeline(lanes, window, query);
  write_summary(json, lanes.selection);
  json.column("content", std::vector{timeline.content.start, timeline.content.end});
  json.column("window", std::vector{timeline.times.start, timeline.times.end});
  json.field("row_count", timeline.row_count);
  json.field("lane_count", lanes.lanes.size());
  TimelineItems items(lanes.selection);
  json.array("lanes", [&] {
    for (const TimelineLane& lane : timeline.lanes) {
      json.object([&] { write_timeline_lane(json, lanes.selection.profile, lane, items); });
    }
  });
  json.array("items", [&] { items.write(json, is_sought); });
  write_trace_spans(json, lanes);
  return {};
}

}  // namespace profscope
