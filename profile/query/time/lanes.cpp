#include "profile/query/time/lanes.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "profile/model/event_names.h"
#include "profile/query/options/durations.h"
#include "profile/query/time/thread_labels.h"

namespace profscope {
namespace {

using ThreadKey = std::pair<std::string, std::string>;  // run and ID

// The readers of spans and of debugger regions add samples that only restate their intervals.
bool samples_are_drawn(const Selection& selection) {
  const SampleType& type = selection.type();
  if (type.is_gauge) return false;
  if (selection.profile.tracks.empty()) return true;
  const bool has_regions = selection.profile.sample_types.front().type == "hits";
  return has_regions ? type.type == "sampled" : type.type != kSpanType;
}

void nest_spans(Lane& lane) {
  // Readers add a span when it ends, so of two alike the later is the outer.
  std::reverse(lane.intervals.begin(), lane.intervals.end());
  std::stable_sort(lane.intervals.begin(), lane.intervals.end(), [](const auto* a, const auto* b) {
    return std::tie(a->start, b->end) < std::tie(b->start, a->end);
  });
  std::vector<int64_t> open_ends;
  for (const Interval* span : lane.intervals) {
    while (!open_ends.empty() && open_ends.back() <= span->start) open_ends.pop_back();
    lane.depths.push_back(static_cast<uint32_t>(open_ends.size()));
    open_ends.push_back(span->end);
  }
}

void add_busy_time(Lane& lane, TimeRange range) {
  for (size_t index = 0; index < lane.intervals.size(); ++index) {
    const Interval& interval = *lane.intervals[index];
    const bool counts =
        lane.depths.empty() ? interval.kind == Interval::Kind::kRunning : lane.depths[index] == 0;
    if (counts) add_saturating(lane.value, *length_within(interval.start, interval.end, range));
  }
}

std::pair<int, int64_t> lane_rank(const Lane& lane) {
  if (lane.kind <= Lane::Kind::kProcessor) return {static_cast<int>(lane.kind), 0};
  if (lane.kind == Lane::Kind::kSpans) return {2, -lane.value};
  if (lane.kind == Lane::Kind::kSamples) return {3, -lane.value};
  // A GHC program may have thousands of threads that it did not care to label.
  return {lane.thread.name == "thread " + lane.thread.id ? 5 : 4, -lane.value};
}

std::vector<Lane> sort_lanes(std::vector<Lane> lanes) {
  std::stable_sort(lanes.begin(), lanes.end(),
                   [](const Lane& a, const Lane& b) { return lane_rank(a) < lane_rank(b); });
  // A thread's lanes stay together, where the first of them is.
  std::map<ThreadKey, size_t> first_lanes;
  std::vector<std::tuple<size_t, Lane::Kind, size_t>> order;
  for (size_t index = 0; index < lanes.size(); ++index) {
    const Thread& thread = lanes[index].thread;
    const size_t first = first_lanes.try_emplace({thread.run, thread.id}, index).first->second;
    order.emplace_back(thread.id.empty() ? index : first, lanes[index].kind, index);
  }
  std::sort(order.begin(), order.end());
  std::vector<Lane> sorted;
  sorted.reserve(order.size());
  for (const auto& place : order) sorted.push_back(std::move(lanes[std::get<2>(place)]));
  return sorted;
}

void tell_namesakes_apart(std::vector<Lane>& lanes) {
  std::map<std::string, int> uses;
  for (const Lane& lane : lanes) uses[lane.title()] += lane.kind == Lane::Kind::kThread ? 1 : 0;
  for (Lane& lane : lanes) {
    if (uses[lane.title()] > 1) lane.thread.name += " " + lane.thread.id;
  }
}

class LaneFinder {
 public:
  LaneFinder(const Selection& selection, Threads threads)
      : selection_(selection), profile_(selection.profile), threads_(std::move(threads)) {}

  void add_markers() {
    Lane markers{Lane::Kind::kMarkers, {{}, "", "markers", ""}};
    Lane messages{Lane::Kind::kMarkers, {{}, "", "messages", ""}};
    for (const auto& chunk : profile_.events) {
      for (const Marker& marker : chunk->markers) {
        if (!selection_.range.contains(marker.time)) continue;
        (marker.kind == Marker::Kind::kMarker ? markers : messages).markers.push_back(&marker);
      }
    }
    lanes_.push_back(std::move(markers));
    lanes_.push_back(std::move(messages));
  }

  void add_tracks() {
    Table<TrackId, Lane> lanes(profile_.tracks.size());
    Table<ThreadId, std::vector<const Interval*>> runs(threads_.threads.size());
    for (const auto& chunk : profile_.events) {
      for (const Interval& interval : chunk->intervals) {
        const RunId run = profile_.tracks[interval.track].run;
        if (!selection_.samples.labels().passes(interval.labels, profile_.side_of(run), kNoTime) ||
            !length_within(interval.start, interval.end, selection_.range)) {
          continue;
        }
        lanes[interval.track].intervals.push_back(&interval);
        if (interval.kind == Interval::Kind::kRunning) {
          runs[threads_.of(interval.labels, run)].push_back(&interval);
        }
      }
    }
    for (const TrackId track : lanes.ids()) add_track(profile_.tracks[track], lanes[track]);
    for (const ThreadId thread : runs.ids()) add_runs(threads_.threads[thread], runs[thread]);
  }

  void add_samples(const Environment& environment) {
    const SampleLayout layout(selection_, threads_);
    Table<ThreadId, std::vector<LaidSample>> gathered = layout.gather();
    const size_t first = lanes_.size();
    for (const ThreadId thread : gathered.ids()) {
      if (gathered[thread].empty()) continue;
      lanes_.push_back({Lane::Kind::kSamples, threads_.threads[thread]});
      lanes_.back().samples = std::move(gathered[thread]);
    }
    Table<StackId, uint32_t> depths(profile_.stacks.size());
    selection_.for_each_stack(
        environment, [] { return std::vector<Frame>(); },
        [&](std::vector<Frame>& scratch, StackId stack) {
          depths[stack] = static_cast<uint32_t>(selection_.frames(stack, scratch).size());
        });
    environment.executor->for_each(lanes_.size() - first, [&](size_t index, size_t) {
      Lane& lane = lanes_[first + index];
      layout.arrange(lane.samples);
      for (const LaidSample& laid : lane.samples) {
        add_saturating(lane.value, laid.magnitude);
        lane.deepest_stack = std::max<size_t>(lane.deepest_stack, depths[laid.stack]);
      }
    });
  }

  std::vector<Lane> finish() && {
    std::erase_if(lanes_, [](const Lane& lane) {
      return lane.markers.empty() && lane.intervals.empty() && lane.samples.empty();
    });
    for (Lane& lane : lanes_) add_busy_time(lane, selection_.range);
    std::vector<Lane> sorted = sort_lanes(std::move(lanes_));
    tell_namesakes_apart(sorted);
    return sorted;
  }

 private:
  void add_track(const Track& track, Lane& lane) {
    if (lane.intervals.empty()) return;
    const Interval& first = *lane.intervals.front();
    lane.thread = {{},
                   std::string(profile_.text(track.thread)),
                   std::string(profile_.text(track.name)),
                   run_title(profile_.runs[track.run])};
    if (first.kind == Interval::Kind::kSpan) {
      lane.kind = Lane::Kind::kSpans;
      nest_spans(lane);
    } else if (track.kind == Track::Kind::kProcessor) {
      lane.kind = Lane::Kind::kProcessor;
    } else {
      lane.kind = Lane::Kind::kThread;
      lane.thread.name = labels_.name_or(track.run, lane.thread.id, profile_.text(track.name));
      thread_lanes_[{lane.thread.run, lane.thread.id}] = lanes_.size();
    }
    lanes_.push_back(std::move(lane));
  }

  // A thread's own track says only when it was blocked; the processors' say when it ran.
  void add_runs(const Thread& thread, const std::vector<const Interval*>& runs) {
    if (runs.empty() || thread.id.empty()) return;
    const auto [known, is_new] = thread_lanes_.try_emplace({thread.run, thread.id}, lanes_.size());
    if (is_new) {
      lanes_.push_back({Lane::Kind::kThread, thread});
      const Interval& last = *runs.back();
      const std::string_view label =
          labels_.name_or(profile_.tracks[last.track].run, thread.id, profile_.text(last.name));
      if (label != kUnlabelledRun) lanes_.back().thread.name = label;
    }
    Lane& lane = lanes_[known->second];
    lane.intervals.insert(lane.intervals.end(), runs.begin(), runs.end());
  }

  const Selection& selection_;
  const Profile& profile_;
  Threads threads_;
  ThreadLabels labels_{profile_};
  std::vector<Lane> lanes_;
  std::map<ThreadKey, size_t> thread_lanes_;
};

Result<Lanes> sort_into_lanes(const Selection& selection, const Query& query) {
  TRY_ASSIGN(Threads threads, Threads::find(selection.profile, query.options.thread_label));
  LaneFinder finder(selection, std::move(threads));
  finder.add_markers();
  finder.add_tracks();
  if (samples_are_drawn(selection)) finder.add_samples(query.environment);
  return Lanes{selection, std::move(finder).finish()};
}

}  // namespace

size_t Lanes::bytes() const {
  size_t sum = selection.bytes;
  for (const Lane& lane : lanes) {
    sum += (lane.markers.size() + lane.intervals.size()) * sizeof(void*) +
           lane.samples.size() * sizeof(LaidSample) + lane.depths.size() * sizeof(uint32_t);
  }
  return sum;
}

Result<Shared<Lanes>> find_lanes(const Query& query) {
  if (!query.profile.has_times()) return no_times_error();
  Query plain = query;
  plain.options.compare_range = false;
  TRY_ASSIGN(const Selection selection, select_samples(plain, {.run_means = false}));
  // The lanes hold the selection, with its totals and its time range.
  const CacheKey key("lanes", selection.key, query.options.thread_label,
                     query.options.relative_percentages, query.options.time_range);
  return cached<Lanes>(query, key,
                       [&](const Query& own) { return sort_into_lanes(selection, own); });
}

}  // namespace profscope
