// The `activity` and `heatmap` views of docs/time.md.
#include <algorithm>
#include <optional>

#include "profile/api/fields.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/model/units.h"
#include "profile/query/time/time_bins.h"

namespace profscope {
namespace {

void write_bins(JsonWriter& json, const TimeBins& bins, int64_t end) {
  json.field("end", end);
  json.field("step", bins.step);
  json.column("values", bins.values);
  if (!bins.before.empty()) json.column("before_values", bins.before);
  json.field("untimed", bins.untimed);
}

// An event log's spans and censuses say nothing of how busy it was.
bool shows_running_time(const Query& query) {
  const Profile& profile = query.profile;
  const Result<size_t> type = find_sample_type(profile, query.options.sample_index);
  if (type && profile.sample_types[*type].is_gauge) return !profile.tracks.empty();
  if (type && profile.sample_types[*type].type != kSpanType && profile.sample_count() > 0) {
    return false;
  }
  return std::any_of(profile.events.begin(), profile.events.end(), [](const auto& chunk) {
    return std::any_of(
        chunk->intervals.begin(), chunk->intervals.end(),
        [](const Interval& interval) { return interval.kind == Interval::Kind::kRunning; });
  });
}

// A second, or what was asked for; more where the columns would be too many.
Result<int64_t> heatmap_column(std::string_view text, int64_t rows, int64_t end) {
  constexpr int64_t kMostColumns = 3600;
  const std::optional<int64_t> wanted = parse_duration(text);
  if (!wanted || *wanted <= 0) {
    return fail("invalid column {}: expected a duration, such as 100ms", quote(text));
  }
  const int64_t column = std::max(*wanted, round_step(end, kMostColumns));
  if (column % rows != 0) {
    return fail("a column of {} ns cannot be cut into {} equal rows", column, rows);
  }
  return column;
}

}  // namespace

Status activity_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  // With fewer samples to a bar, the picture would show only where they happened to fall.
  constexpr int64_t kSamplesPerBar = 8;
  constexpr int64_t kFewestBars = 50;
  TRY_ASSIGN(const int64_t most_bars, parameters.integer("bars", 600, 1, 10'000));
  const int64_t end = query.profile.end_time();
  if (shows_running_time(query)) {
    const int64_t step = round_step(end, most_bars);
    json.field("type", "running");
    json.field("unit", "nanoseconds");
    json.field("decimals", 0);
    write_bins(json, bin_running_time(query.profile, step, step_count(end, step)), end);
    return {};
  }
  TRY_ASSIGN(const Selection selection, select_all_times(query));
  const int64_t bars = static_cast<int64_t>(query.profile.sample_count()) / kSamplesPerBar;
  const int64_t step = round_step(end, std::min(most_bars, std::max(bars, kFewestBars)));
  write_summary(json, selection);
  write_bins(json, bin_samples(selection, step, step_count(end, step), *query.environment.executor),
             end);
  return {};
}

Status heatmap_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Selection selection, select_all_times(query));
  const int64_t end = query.profile.end_time();
  TRY_ASSIGN(const int64_t rows, parameters.integer("rows", 50, 1, 200));
  TRY_ASSIGN(const int64_t column, heatmap_column(parameters.text("column", "1s"), rows, end));
  const size_t cells = step_count(end, column) * static_cast<size_t>(rows);
  write_summary(json, selection);
  json.field("rows", rows);
  write_bins(json, bin_samples(selection, column / rows, cells, *query.environment.executor), end);
  return {};
}

}  // namespace profscope
