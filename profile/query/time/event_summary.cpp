#include "profile/query/time/event_summary.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "profile/model/event_names.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/time/thread_labels.h"

namespace profscope {
namespace {

class EventSummer {
 public:
  EventSummer(const Profile& profile, TimeRange range, Side side)
      : profile_(profile),
        range_(range),
        tracks_(profile.tracks.size()),
        sets_(profile.label_sets.size()) {
    for (const auto& chunk : profile.events) {
      for (const Interval& interval : chunk->intervals) {
        if (profile.side_of(profile.tracks[interval.track].run) == side) add(interval);
      }
    }
  }

  EventSummary finish() && {
    for (const TrackId track : profile_.tracks.ids())
      add_track(profile_.tracks[track], tracks_[track]);
    for (const LabelSetId set : profile_.label_sets.ids()) add_label_set(set, sets_[set]);
    for (const auto& [file, length] : elapsed_) add_saturating(summary_.elapsed, length);
    for (const auto& [name, pauses] : generations_) summary_.generations.push_back({name, pauses});
    for (auto& [key, thread] : threads_) summary_.threads.push_back(std::move(thread));
    std::stable_sort(summary_.threads.begin(), summary_.threads.end(),
                     [](const auto& a, const auto& b) {
                       return std::tie(a.running, a.blocked) > std::tie(b.running, b.blocked);
                     });
    return std::move(summary_);
  }

 private:
  // One pass over the intervals sums them by track and by label set; the rest is small.
  struct Sums {
    int64_t running = 0;
    int64_t blocked = 0;
    Durations gc;
    int64_t start = INT64_MAX;
    int64_t end = INT64_MIN;
    LabelSetId labels{};  // of any of its intervals
    StringId name{};
    RunId run{};
  };

  void add(const Interval& interval) {
    if (interval.kind == Interval::Kind::kSpan) return;
    tracks_[interval.track].labels = interval.labels;
    const std::optional<int64_t> length = length_within(interval.start, interval.end, range_);
    if (!length) return;
    for (Sums* sums : {&tracks_[interval.track], &sets_[interval.labels]}) {
      if (interval.kind == Interval::Kind::kRunning) add_saturating(sums->running, *length);
      if (interval.kind == Interval::Kind::kBlocked) add_saturating(sums->blocked, *length);
      if (interval.kind == Interval::Kind::kGc) sums->gc.add(*length);
      sums->start = std::min(sums->start, interval.start);
      sums->end = std::max(sums->end, interval.end);
      if (interval.kind == Interval::Kind::kRunning) sums->name = interval.name;
      sums->run = profile_.tracks[interval.track].run;
    }
  }

  std::string label_text(LabelSetId set, std::string_view key) const {
    const Label* label = profile_.label_sets.find(set, profile_.strings.find(key));
    return label == nullptr ? std::string() : label_value_text(profile_, *label);
  }

  // Merged logs each have their own threads and capabilities.
  std::string with_file(std::string_view name, LabelSetId set) const {
    const std::string file = label_text(set, "file");
    return file.empty() ? std::string(name) : fmt::format("{} [{}]", name, file);
  }

  EventSummary::Thread& thread(const std::string& id, LabelSetId set) {
    EventSummary::Thread& found = threads_[{label_text(set, "file"), id}];
    if (found.id.empty()) found = {id, with_file("thread " + id, set)};
    return found;
  }

  void add_track(const Track& track, const Sums& sums) {
    if (sums.end < sums.start) return;
    const std::string_view id = profile_.text(track.thread);
    const std::string name =
        with_file(labels_.name_or(track.run, id, profile_.text(track.name)), sums.labels);
    if (track.kind == Track::Kind::kThread) {
      EventSummary::Thread& row = thread(std::string(id), sums.labels);
      row.name = name;
      add_saturating(row.blocked, sums.blocked);
    } else if (track.kind == Track::Kind::kProcessor) {
      const int64_t length = length_within(sums.start, sums.end, range_).value_or(0);
      int64_t& elapsed = elapsed_[label_text(sums.labels, "file")];
      elapsed = std::max(elapsed, length);
      summary_.capabilities.push_back(
          {name, sums.running, sums.gc.sum, length - sums.running - sums.gc.sum});
    }
  }

  void add_label_set(LabelSetId set, const Sums& sums) {
    if (sums.end < sums.start) return;
    if (const std::string id = label_text(set, kThreadKey); !id.empty()) {
      EventSummary::Thread& row = thread(id, set);
      const std::string_view name = labels_.name_or(sums.run, id, profile_.text(sums.name));
      if (!name.empty() && name != kUnlabelledRun) row.name = with_file(name, set);
      add_saturating(row.running, sums.running);
    } else if (const std::string generation = label_text(set, kGenerationKey);
               !generation.empty()) {
      generations_[generation].add(sums.gc);
      add_saturating(summary_.gc, sums.gc.sum);
    }
  }

  const Profile& profile_;
  TimeRange range_;
  ThreadLabels labels_{profile_};
  Table<TrackId, Sums> tracks_;
  Table<LabelSetId, Sums> sets_;
  std::map<std::string, int64_t> elapsed_;  // by file
  std::map<std::string, Durations> generations_;
  std::map<std::pair<std::string, std::string>, EventSummary::Thread> threads_;  // by file and ID
  EventSummary summary_;
};

std::vector<EventSummary::Count> count_sparks(const Profile& profile, TimeRange range) {
  std::map<std::string_view, int64_t> sums;
  for (const auto& chunk : profile.events) {
    for (const Reading& reading : chunk->readings) {
      const std::string_view name = profile.text(reading.name);
      if (name.starts_with(kSparksPrefix) && range.contains(reading.time)) {
        add_saturating(sums[name], reading.value);
      }
    }
  }
  std::vector<EventSummary::Count> counts;
  counts.reserve(sums.size());
  for (const auto& [name, sum] : sums) counts.push_back({std::string(name), sum});
  return counts;
}

}  // namespace

Result<EventSummary> summarize_events(const Query& query) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(TimeRange range, parse_time_range(query.options.time_range));
  // An interval that reaches into -window is kept whole, but its neighbours are gone.
  range.start = std::max(range.start, profile.start_time);
  const bool is_comparison = profile.is_comparison();
  const Side side = is_comparison && query.options.swap ? Side::kBefore : Side::kAfter;
  EventSummary summary = EventSummer(profile, range, side).finish();
  // Readings have no labels, so those of two sides cannot be told apart.
  if (!is_comparison) summary.sparks = count_sparks(profile, range);
  return summary;
}

}  // namespace profscope
