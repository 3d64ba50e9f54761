#include "profile/query/time/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "profile/base/hash.h"
#include "profile/query/time/flame_chart.h"
#include "profile/query/time/pixel_row.h"
#include "profile/query/time/trace_spans.h"
#include "profile/query/time/typical_sample.h"

namespace profscope {
namespace {

TimeRange content_times(const Lanes& lanes, bool is_one_span) {
  const Selection& selection = lanes.selection;
  TimeRange found{INT64_MAX, 0};
  for (const Lane& lane : lanes.lanes) {
    if (lane.samples.empty()) continue;
    found = {std::min(found.start, lane.samples.front().start),
             std::max(found.end, lane.samples.back().end)};
  }
  if (!is_one_span || found.start > found.end) {
    found = {selection.profile.start_time, std::max(found.end, selection.profile.end_time())};
    if (selection.range.start < found.end && selection.range.end > found.start) {
      found = {std::max(found.start, selection.range.start),
               std::min(found.end, selection.range.end)};
    }
  }
  return {found.start, std::max(found.end, found.start + 1)};
}

std::vector<TimelineLane> list_lanes(const Lanes& lanes, const TimelineWindow& window) {
  // With more, an outline of them all says more than the top of the first few flame charts.
  constexpr size_t kMostOpenThreads = 4;
  constexpr size_t kRowsAmongOthers = 18;
  const auto threads = static_cast<size_t>(std::count_if(
      lanes.lanes.begin(), lanes.lanes.end(), [](auto& lane) { return !lane.samples.empty(); }));
  const auto choice = [&](std::string_view key) -> std::optional<bool> {
    if (std::count(window.open.begin(), window.open.end(), key) > 0) return true;
    if (std::count(window.closed.begin(), window.closed.end(), key) > 0) return false;
    return std::nullopt;
  };
  std::vector<TimelineLane> listed;
  std::map<std::string, int> uses;
  bool has_open_thread = false;
  for (const Lane& lane : lanes.lanes) {
    const std::string name = lane.thread.id.empty() ? lane.thread.name : lane.thread.id;
    const std::string identity =
        fmt::format("{} {}", static_cast<int>(lane.kind), with_run(name, lane.thread.run));
    const uint64_t hash = hash_fields(hash_text(identity), uses[identity]++);
    TimelineLane shown{&lane, fmt::format("{:08x}", static_cast<uint32_t>(hash))};
    shown.can_open = !lane.samples.empty() || std::any_of(lane.depths.begin(), lane.depths.end(),
                                                          [](uint32_t depth) { return depth > 0; });
    const bool by_default = lane.samples.empty() || !std::exchange(has_open_thread, true) ||
                            threads <= kMostOpenThreads;
    const std::optional<bool> chosen = choice(shown.key) ? choice(shown.key) : choice("all");
    shown.is_open = shown.can_open && chosen.value_or(by_default);
    if (!chosen && threads > 1) shown.most_rows = kRowsAmongOthers;
    listed.push_back(std::move(shown));
  }
  return listed;
}

// How many of the outermost `frames` surely stayed on the stack during `samples`, of which only the
// first and the last are drawn. It is 0 across a pause, and if they are too many to look at.
template <class FramesOf>
size_t steady_depth(std::span<const LaidSample> samples, std::span<const Frame> frames,
                    FramesOf frames_of) {
  constexpr size_t kMostSamples = 16;
  if (samples.size() > kMostSamples) return 0;
  const auto is_same = [](const Frame& a, const Frame& b) { return a.node() == b.node(); };
  size_t depth = frames.size();
  for (size_t next = 1; next < samples.size(); ++next) {
    const LaidSample& sample = samples[next];
    if (sample.start - samples[next - 1].end > (sample.end - sample.start) / 2) return 0;
    if (sample.stack == samples.back().stack) continue;
    const std::span<const Frame> other = frames_of(sample.stack);
    const auto differing =
        std::mismatch(frames.rbegin(), frames.rend(), other.rbegin(), other.rend(), is_same).first;
    depth = std::min(depth, static_cast<size_t>(differing - frames.rbegin()));
  }
  return depth;
}

class LanePainter {
 public:
  LanePainter(const Selection& selection, const TimelineWindow& window, TimelineLane& shown)
      : selection_(selection), window_(window), shown_(shown), lane_(*shown.lane) {}

  void paint(std::span<const StringId> span_rows) {
    if (!lane_.markers.empty()) paint_markers();
    if (!lane_.intervals.empty()) paint_intervals();
    if (!lane_.samples.empty()) paint_samples(span_rows);
  }

 private:
  template <class Item>
  PixelRow<Item> new_row() const {
    return {window_.times.start, window_.times.end, window_.width};
  }

  bool shows(size_t row) const {
    return row + (shown_.cut_rows > 0 ? 1 : 0) < shown_.row_count &&
           shown_.row + row >= window_.first_row &&
           shown_.row + row - window_.first_row < window_.row_count;
  }

  TimelineBox& add_box(size_t row, int64_t start, int64_t end) {
    shown_.boxes.push_back({start, end, shown_.row + row});
    return shown_.boxes.back();
  }

  template <class Item>
  void set_busy(const PixelRow<Item>& row) {
    for (const auto& pixel : row.pixels()) {
      shown_.busy.push_back(
          static_cast<uint8_t>(std::clamp(pixel.covered * 100 + 0.5F, 0.F, 100.F)));
    }
  }

  void paint_markers() {
    PixelRow<Marker> row = new_row<Marker>();
    for (const Marker* marker : lane_.markers) row.add(*marker, marker->time, marker->time);
    row.for_each_item([&](const auto& pixel, bool) {
      TimelineBox& box = add_box(0, pixel.item->time, pixel.item->time);
      box.marker = pixel.item;
      box.several = pixel.count > 1;
    });
  }

  void paint_intervals() {
    std::map<size_t, PixelRow<Interval>> rows;
    for (size_t index = 0; index < lane_.intervals.size(); ++index) {
      const size_t depth = lane_.depths.empty() ? 0 : lane_.depths[index];
      if (!shows(depth)) continue;
      const Interval& interval = *lane_.intervals[index];
      rows.try_emplace(depth, window_.times.start, window_.times.end, window_.width)
          .first->second.add(interval, interval.start, interval.end);
    }
    for (const auto& [depth, row] : rows) {
      if (depth == 0) set_busy(row);
      join_intervals(depth, row);
    }
  }

  // Neighbours that look alike and are too narrow to tell apart make one box.
  void join_intervals(size_t depth, const PixelRow<Interval>& row) {
    bool last_is_narrow = false;
    row.for_each_item([&](const auto& pixel, bool follows_on) {
      const Interval& interval = *pixel.item;
      const bool is_narrow = row.is_narrow(interval.start, interval.end);
      const bool may_join = std::exchange(last_is_narrow, is_narrow) && is_narrow && follows_on;
      if (may_join && shown_.boxes.back().interval->name == interval.name &&
          shown_.boxes.back().interval->kind == interval.kind) {
        shown_.boxes.back().end = interval.end;
        shown_.boxes.back().several = true;
      } else {
        add_box(depth, interval.start, interval.end).interval = &interval;
      }
    });
  }

  void paint_samples(std::span<const StringId> span_rows) {
    PixelRow<LaidSample> row = new_row<LaidSample>();
    for (const LaidSample& laid : lane_.samples) row.add(laid, laid.start, laid.end);
    if (shown_.is_open) show_typical_samples(selection_, row);
    FlameChart leaves;
    FlameChart chart;
    std::vector<Frame> scratch;
    std::vector<Frame> hidden_scratch;
    const auto leaf_of = [&](StackId stack) { return selection_.leaf(stack); };
    const auto frames_of = [&](StackId stack) { return selection_.frames(stack, hidden_scratch); };
    const LaidSample* previous = nullptr;
    row.for_each_item([&](const auto& pixel, bool follows_on) {
      const LaidSample& laid = *pixel.item;
      const std::span<const LaidSample> since(follows_on ? previous : &laid, &laid + 1);
      const auto add = [&](FlameChart& to, std::span<const Frame> frames, auto frames_of_hidden) {
        to.add(frames, laid.start, laid.end, follows_on,
               steady_depth(since, frames, frames_of_hidden));
      };
      add(leaves, leaf_of(laid.stack), leaf_of);
      if (shown_.is_open) add(chart, selection_.frames(laid.stack, scratch), frames_of);
      previous = &laid;
    });
    if (shows(0)) set_busy(row);
    add_chart(leaves, 0);
    for (size_t level = 0; level < span_rows.size(); ++level) {
      if (shows(1 + level)) paint_spans(row, 1 + level, span_rows[level]);
    }
    add_chart(chart, 1 + span_rows.size());
  }

  void add_chart(const FlameChart& chart, size_t top) {
    for (const FlameChart::Box& box : chart.boxes()) {
      if (!shows(top + box.depth)) continue;
      TimelineBox& added = add_box(top + box.depth, box.start, box.end);
      added.node = box.node;
      added.several = box.may_be_several;
    }
  }

  void paint_spans(const PixelRow<LaidSample>& samples, size_t row, StringId key) {
    const Label* last = nullptr;
    samples.for_each_item([&](const auto& pixel, bool follows_on) {
      const LaidSample& laid = *pixel.item;
      const Label* span = span_label(selection_.profile, laid.labels, key);
      if (span != nullptr && last != nullptr && *span == *last && follows_on) {
        shown_.boxes.back().end = laid.end;
      } else if (span != nullptr) {
        TimelineBox& box = add_box(row, laid.start, laid.end);
        box.span = span;
        box.labels = laid.labels;
      }
      last = span;
    });
  }

  const Selection& selection_;
  const TimelineWindow& window_;
  TimelineLane& shown_;
  const Lane& lane_;
};

// The levels at which any of the lane's samples is in a span.
std::vector<StringId> span_rows_of(const Profile& profile, std::vector<StringId> levels,
                                   const Lane& lane) {
  std::erase_if(levels, [&](StringId key) {
    return std::none_of(lane.samples.begin(), lane.samples.end(), [&](const LaidSample& laid) {
      return span_label(profile, laid.labels, key) != nullptr;
    });
  });
  return levels;
}

}  // namespace

Timeline draw_timeline(const Lanes& lanes, const TimelineWindow& window, const Query& query) {
  const Selection& selection = lanes.selection;
  Executor& executor = *query.environment.executor;
  Timeline timeline;
  timeline.content = content_times(lanes, !query.options.span.empty());
  TimelineWindow fitted = window;
  fitted.times = {std::max(window.times.start, timeline.content.start),
                  std::min(window.times.end, timeline.content.end)};
  if (fitted.times.start >= fitted.times.end) fitted.times = timeline.content;
  timeline.times = fitted.times;

  const std::vector<StringId> levels = span_levels(selection.profile);
  std::vector<TimelineLane> listed = list_lanes(lanes, window);
  std::vector<std::vector<StringId>> span_rows(listed.size());
  executor.for_each(listed.size(), [&](size_t index, size_t) {
    TimelineLane& shown = listed[index];
    const Lane& lane = *shown.lane;
    if (!shown.is_open) return;
    span_rows[index] = span_rows_of(selection.profile, levels, lane);
    shown.row_count += lane.samples.empty()
                           ? *std::max_element(lane.depths.begin(), lane.depths.end())
                           : span_rows[index].size() + lane.deepest_stack;
    if (shown.row_count <= shown.most_rows) return;
    shown.cut_rows = std::exchange(shown.row_count, shown.most_rows) - (shown.most_rows - 1);
  });

  size_t above = 0;
  for (TimelineLane& shown : listed) {
    shown.row = timeline.row_count;
    timeline.row_count += shown.row_count;
    if (timeline.row_count <= window.first_row) {
      ++above;
    } else if (shown.row < window.first_row + window.row_count) {
      timeline.lanes.push_back(std::move(shown));
    }
  }
  executor.for_each(timeline.lanes.size(), [&](size_t index, size_t) {
    LanePainter(selection, fitted, timeline.lanes[index]).paint(span_rows[above + index]);
  });
  return timeline;
}

}  // namespace profscope
