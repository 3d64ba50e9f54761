// The `events` view of docs/heap.md.
#include <algorithm>
#include <cmath>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/time/event_summary.h"
#include "profile/query/time/span_totals.h"

namespace profscope {
namespace {

void write_durations(JsonWriter& json, const Durations& durations, int64_t total) {
  json.field("count", durations.count);
  json.field("total", total);
  json.field("mean", durations.mean());
  json.field("max", durations.max);
}

Status write_event_summary(JsonWriter& json, const Query& query, const Parameters& parameters) {
  TRY_ASSIGN(const int64_t most_threads, parameters.integer("threads", 100));
  TRY_ASSIGN(const EventSummary summary, summarize_events(query));
  json.field("elapsed", summary.elapsed);
  json.field("mutator", std::max<int64_t>(summary.elapsed - summary.gc, 0));
  json.field("gc", summary.gc);
  write_rows(json, "capabilities", summary.capabilities, [&](const auto& capability) {
    json.field("name", capability.name);
    json.field("running", capability.running);
    json.field("gc", capability.gc);
    json.field("idle", capability.idle);
  });
  write_rows(json, "generations", summary.generations, [&](const auto& generation) {
    json.field("generation", generation.name);
    write_durations(json, generation.pauses, generation.pauses.sum);
  });
  const auto threads = Paging{0, static_cast<size_t>(most_threads)}.page(summary.threads);
  write_rows(json, "threads", threads, [&](const auto& thread) {
    json.field("id", thread.id);
    json.field("name", thread.name);
    json.field("running", thread.running);
    json.field("blocked", thread.blocked);
  });
  json.field("thread_count", summary.threads.size());
  write_rows(json, "sparks", summary.sparks, [&](const auto& count) {
    json.field("name", count.name);
    json.field("value", count.value);
  });
  return {};
}

// For each slice of the axis, the percentage of it that lies in any stretch: at least 1 if touched.
std::vector<int64_t> span_coverage(std::vector<SpanRow::Stretch> stretches, TimeRange axis,
                                   size_t buckets) {
  std::sort(stretches.begin(), stretches.end(),
            [](const auto& a, const auto& b) { return a.start < b.start; });
  const auto width = static_cast<double>(buckets);
  const auto place = [&](int64_t time) {
    const double along = static_cast<double>(time) - static_cast<double>(axis.start);
    return std::clamp(width * along / static_cast<double>(axis.end - axis.start), 0.0, width);
  };
  std::vector<double> covered(buckets);
  double reached = 0;  // stretches of different threads overlap
  for (const SpanRow::Stretch& stretch : stretches) {
    const double from = std::max(reached, place(stretch.start));
    reached = std::max(from, place(stretch.end));
    size_t bucket = std::min(static_cast<size_t>(from), buckets - 1);
    do {
      const auto edge = static_cast<double>(bucket);
      covered[bucket] += std::max(std::min(reached, edge + 1) - std::max(from, edge), 1e-12);
    } while (static_cast<double>(++bucket) < reached);
  }
  std::vector<int64_t> percentages;
  percentages.reserve(buckets);
  for (const double share : covered) {
    percentages.push_back(share > 0 ? std::max<int64_t>(std::llround(100 * share), 1) : 0);
  }
  return percentages;
}

Status write_span_rows(JsonWriter& json, const Query& query, const Parameters& parameters) {
  TRY_ASSIGN(const int64_t buckets, parameters.integer("buckets", 0, 0, 4000));
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, 1000));
  TRY_ASSIGN(const LabelPredicate is_sought, search_of(parameters, query.environment));
  TRY_ASSIGN(TimeRange axis, parse_time_range(query.options.time_range));
  axis.start = std::clamp<int64_t>(axis.start, query.profile.start_time, INT64_MAX - 1);
  axis.end = std::max(axis.start + 1, std::min(axis.end, query.profile.end_time()));
  TRY_ASSIGN(SpanTotals totals, total_spans(query, buckets > 0));
  std::erase_if(totals.rows, [&](const SpanRow& row) { return !is_sought(row.label); });
  write_rows(json, "spans", paging.page(totals.rows), [&](const SpanRow& row) {
    json.field("label", row.label);
    json.field("name", row.name);
    write_durations(json, row.times.lengths, row.times.total);
    json.field("self", row.times.self);
    if (buckets > 0) {
      json.column("coverage", span_coverage(row.stretches, axis, static_cast<size_t>(buckets)));
    }
    if (!totals.is_comparison) return;
    json.field("before_count", row.before.lengths.count);
    json.field("before_total", row.before.total);
  });
  json.field("span_count", totals.rows.size());
  json.field("start", axis.start);
  json.field("end", axis.end);
  return {};
}

// By time.
Result<std::vector<const Marker*>> find_markers(const Query& query, const Parameters& parameters) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const TimeRange range, parse_time_range(query.options.time_range));
  TRY_ASSIGN(const LabelPredicate is_sought, search_of(parameters, query.environment));
  const std::string_view kind = parameters.text("kind");
  if (!kind.empty() && kind != "marker" && kind != "message") {
    return fail("kind {} is neither marker nor message", quote(kind));
  }
  enum Answer : uint8_t { kUnknown, kNo, kYes };
  Table<StringId, Answer> answers(profile.strings.size(), kUnknown);
  std::vector<const Marker*> found;
  for (const auto& chunk : profile.events) {
    for (const Marker& marker : chunk->markers) {
      if (!range.contains(marker.time) || (!kind.empty() && kind != marker_kind_name(marker)))
        continue;
      Answer& answer = answers[marker.name];
      if (answer == kUnknown) answer = is_sought(profile.text(marker.name)) ? kYes : kNo;
      if (answer == kYes) found.push_back(&marker);
    }
  }
  const auto is_earlier = [](const Marker* a, const Marker* b) { return a->time < b->time; };
  // One log's are in order already, and the list is asked for again at each page.
  if (!std::is_sorted(found.begin(), found.end(), is_earlier)) {
    std::stable_sort(found.begin(), found.end(), is_earlier);
  }
  return found;
}

Status write_event_list(JsonWriter& json, const Query& query, const Parameters& parameters) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, 100));
  TRY_ASSIGN(const std::vector<const Marker*> markers, find_markers(query, parameters));
  write_rows(json, "events", paging.page(markers), [&](const Marker* marker) {
    const bool has_track = marker->track != kNone<TrackId>;
    json.field("time", marker->time);
    json.field("kind", marker_kind_name(*marker));
    json.field("track",
               profile.text(has_track ? profile.tracks[marker->track].name : StringId::kEmpty));
    json.field("text", profile.text(marker->name));
  });
  json.field("event_count", markers.size());
  return {};
}

}  // namespace

Status events_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  const std::string_view part = parameters.text("part");
  if (part == "summary") return write_event_summary(json, query, parameters);
  if (part == "spans") return write_span_rows(json, query, parameters);
  if (part == "list") return write_event_list(json, query, parameters);
  if (!part.empty()) {
    return fail("invalid value {} for part: expected summary|spans|list", quote(part));
  }
  TRY(write_event_summary(json, query, parameters));
  TRY(write_span_rows(json, query, {}));
  return write_event_list(json, query, parameters);
}

}  // namespace profscope
