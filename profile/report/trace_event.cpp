// -trace_event: the timeline in the JSON of Chrome's tracing, which Perfetto opens.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/model/units.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/options/durations.h"
#include "profile/query/time/flame_chart.h"
#include "profile/query/time/lanes.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

// For a profile with no times: each thread's samples end to end, a microsecond for each unit.
Result<Shared<Lanes>> lanes_end_to_end(const Query& query) {
  Lanes found;
  TRY_ASSIGN(found.selection, select_samples(query));
  const Selection& selection = found.selection;
  TRY_ASSIGN(const Threads threads, Threads::find(selection.profile, query.options.thread_label));
  const double scale = unit_ratio(selection.type().unit, "ns").value_or(1000) /
                       std::pow(10.0, selection.type().decimals);
  for (const Thread& thread : threads.threads)
    found.lanes.push_back({Lane::Kind::kSamples, thread});
  selection.for_each_sample([&](const SelectedSample& sample) {
    if (sample.value == 0) return;
    std::vector<LaidSample>& laid =
        found.lanes[index_of(threads.of(sample.labels, sample.run))].samples;
    const int64_t start = laid.empty() ? 0 : laid.back().end;
    const double length = std::min(std::abs(static_cast<double>(sample.value)) * scale, 1e18);
    laid.push_back({start, start, std::abs(sample.value), sample.stack, sample.labels});
    add_saturating(laid.back().end, std::llround(length));
  });
  std::erase_if(found.lanes, [](const Lane& lane) { return lane.samples.empty(); });
  query.environment.warn("this profile has no times, so the trace has its samples end to end");
  return std::make_shared<const Lanes>(std::move(found));
}

class TraceEventWriter {
 public:
  explicit TraceEventWriter(const Selection& selection)
      : selection_(selection), profile_(selection.profile), labels_(selection.nodes().size()) {}

  std::string write(const std::vector<Lane>& lanes) {
    json_.object([&] {
      json_.field("displayTimeUnit", "ms");
      json_.array("traceEvents", [&] {
        write_readings();
        for (const Lane& lane : lanes) write_lane(lane);
      });
    });
    return json_.take() + '\n';
  }

 private:
  template <class Rest>
  void event(std::string_view phase, std::string_view name, int64_t time, Rest rest) {
    json_.object([&] {
      json_.field("ph", phase);
      json_.field("name", name);
      json_.field("pid", 1);
      json_.field("tid", thread_);
      json_.key("ts").raw(format_fixed(time, 3));
      rest();
    });
  }

  void slice(std::string_view name, int64_t start, int64_t end, LabelSetId labels = {}) {
    event("X", name, start, [&] {
      json_.key("dur").raw(format_fixed(end - start, 3));
      if (labels == LabelSetId::kEmpty) return;
      json_.object("args", [&] {
        for (const Label& label : profile_.label_sets[labels]) {
          json_.field(profile_.text(label.key), label_value_text(profile_, label));
        }
      });
    });
  }

  template <class Value>
  void with_argument(std::string_view phase, std::string_view name, int64_t time,
                     std::string_view key, const Value& value) {
    event(phase, name, time, [&] { json_.object("args", [&] { json_.field(key, value); }); });
  }

  void write_readings() {
    for (const auto& chunk : profile_.events) {
      for (const Reading& reading : chunk->readings) {
        if (!selection_.range.contains(reading.time)) continue;
        const std::string_view unit = profile_.text(reading.unit);
        with_argument("C", profile_.text(reading.name), reading.time, unit.empty() ? "value" : unit,
                      reading.value);
      }
    }
  }

  // Lanes are numbered in order, since one thread may have several, and some are no thread's.
  void write_lane(const Lane& lane) {
    ++thread_;
    with_argument("M", "thread_name", 0, "name", lane.title());
    with_argument("M", "thread_sort_index", 0, "sort_index", thread_);
    for (const Marker* marker : lane.markers) {
      event("i", profile_.text(marker->name), marker->time, [&] { json_.field("s", "t"); });
    }
    const TimeRange range = selection_.range;
    for (const Interval* interval : lane.intervals) {
      slice(profile_.text(interval->name), std::max(interval->start, range.start),
            std::min(interval->end, range.end), selection_.shown_labels[interval->labels]);
    }
    FlameChart chart;
    int64_t last_end = kNoTime;
    for (const LaidSample& laid : lane.samples) {
      chart.add(selection_.frames(laid.stack, scratch_), laid.start, laid.end,
                std::exchange(last_end, laid.end) == laid.start);
    }
    for (const FlameChart::Box& box : chart.boxes()) {
      std::string& label = labels_[box.node];
      if (label.empty()) label = selection_.nodes()[box.node].label();
      slice(label, box.start, box.end);
    }
  }

  const Selection& selection_;
  const Profile& profile_;
  JsonWriter json_;
  int64_t thread_ = 0;
  Table<NodeId, std::string> labels_;
  std::vector<Frame> scratch_;
};

}  // namespace

Result<Report> trace_event_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Shared<Lanes> found,
             query.profile.has_times() ? find_lanes(query) : lanes_end_to_end(query));
  if (found->selection.type().is_gauge && query.profile.tracks.empty()) {
    return fail(
        "trace_event: censuses have no flame chart; -series and -chart show them over time");
  }
  return Report{TraceEventWriter(found->selection).write(found->lanes)};
}

}  // namespace profscope
