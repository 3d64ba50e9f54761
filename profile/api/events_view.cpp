// The `events` view of docs/heap.md.
#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/event_summary.h"
#include "profile/query/span_totals.h"

namespace profscope {
namespace {

template <class Rows, class Write>
void write_event_rows(JsonWriter& json, std::string_view name, const Rows& rows, Write write) {
  json.array(name, [&] {
    for (const auto& row : rows) json.object([&] { write(row); });
  });
}

void write_durations(JsonWriter& json, const Durations& durations, int64_t total) {
  json.field("count", durations.count);
  json.field("total", total);
  json.field("mean", durations.mean());
  json.field("max", durations.max);
}

void write_event_summary(JsonWriter& json, const EventSummary& summary, size_t most_threads) {
  json.field("elapsed", summary.elapsed);
  json.field("mutator", std::max<int64_t>(summary.elapsed - summary.gc, 0));
  json.field("gc", summary.gc);
  write_event_rows(json, "capabilities", summary.capabilities, [&](const auto& capability) {
    json.field("name", capability.name);
    json.field("running", capability.running);
    json.field("gc", capability.gc);
    json.field("idle", capability.idle);
  });
  write_event_rows(json, "generations", summary.generations, [&](const auto& generation) {
    json.field("generation", generation.name);
    write_durations(json, generation.pauses, generation.pauses.sum);
  });
  const std::span<const EventSummary::Thread> threads(
      summary.threads.data(), std::min(most_threads, summary.threads.size()));
  write_event_rows(json, "threads", threads, [&](const auto& thread) {
    json.field("id", thread.id);
    json.field("name", thread.name);
    json.field("running", thread.running);
    json.field("blocked", thread.blocked);
  });
  json.field("thread_count", summary.threads.size());
  write_event_rows(json, "sparks", summary.sparks, [&](const auto& count) {
    json.field("name", count.name);
    json.field("value", count.value);
  });
}

void write_span_rows(JsonWriter& json, const SpanTotals& totals) {
  constexpr size_t kMostSpanRows = 1000;
  const std::span<const SpanRow> rows(totals.rows.data(),
                                      std::min(kMostSpanRows, totals.rows.size()));
  write_event_rows(json, "spans", rows, [&](const SpanRow& row) {
    json.field("label", row.label);
    write_durations(json, row.times.lengths, row.times.total);
    json.field("self", row.times.self);
    if (!totals.is_comparison) return;
    json.field("before_count", row.before.lengths.count);
    json.field("before_total", row.before.total);
  });
  json.field("span_count", totals.rows.size());
}

std::string_view marker_kind_name(const Marker& marker) {
  return marker.kind == Marker::Kind::kMarker ? "marker" : "message";
}

// By time.
Result<std::vector<const Marker*>> find_markers(const Query& query, const Parameters& parameters) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const TimeRange range, parse_time_range(query.options.time_range));
  TRY_ASSIGN(const bool is_pattern, parameters.flag("regex"));
  const std::string_view sought = parameters.text("q");
  const std::string_view kind = parameters.text("kind");
  if (!kind.empty() && kind != "marker" && kind != "message") {
    return fail("kind {} is neither marker nor message", quote(kind));
  }
  std::unique_ptr<Pattern> pattern;
  if (is_pattern) {
    TRY_ASSIGN(pattern, query.environment.compile(sought));
  }
  enum Answer : uint8_t { kUnknown, kNo, kYes };
  Table<StringId, Answer> answers(profile.strings.size(), kUnknown);
  std::vector<const Marker*> found;
  for (const auto& chunk : profile.events) {
    for (const Marker& marker : chunk->markers) {
      if (!range.contains(marker.time) || (!kind.empty() && kind != marker_kind_name(marker)))
        continue;
      Answer& answer = answers[marker.name];
      if (answer == kUnknown) {
        const std::string_view text = profile.text(marker.name);
        answer =
            (pattern ? pattern->matches(text) : contains_ignoring_case(text, sought)) ? kYes : kNo;
      }
      if (answer == kYes) found.push_back(&marker);
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Marker* a, const Marker* b) { return a->time < b->time; });
  return found;
}

Status write_event_list(JsonWriter& json, const Query& query, const Parameters& parameters) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const int64_t offset, parameters.integer("offset", 0));
  TRY_ASSIGN(const int64_t limit, parameters.integer("limit", 100));
  TRY_ASSIGN(const std::vector<const Marker*> markers, find_markers(query, parameters));
  const size_t first = std::min(static_cast<size_t>(offset), markers.size());
  const std::span<const Marker* const> page(
      markers.data() + first, std::min(static_cast<size_t>(limit), markers.size() - first));
  write_event_rows(json, "events", page, [&](const Marker* marker) {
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
  TRY_ASSIGN(const int64_t most_threads, parameters.integer("threads", 100));
  TRY_ASSIGN(const EventSummary summary, summarize_events(query));
  TRY_ASSIGN(const SpanTotals spans, total_spans(query));
  write_event_summary(json, summary, static_cast<size_t>(most_threads));
  write_span_rows(json, spans);
  return write_event_list(json, query, parameters);
}

}  // namespace profscope
