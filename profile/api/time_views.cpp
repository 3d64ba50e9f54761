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

void write_bins(JsonWriter& json, const TimeBins& bins, const Profile& profile) {
  json.field("start", bins.steps.start);
  json.field("end", profile.end_time());
  json.field("step", bins.steps.step);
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
Result<int64_t> heatmap_column(std::string_view text, int64_t rows, int64_t length) {
  constexpr int64_t kMostColumns = 3600;
  const std::optional<int64_t> wanted = parse_duration(text);
  if (!wanted || *wanted <= 0) {
    return fail("invalid column {}: expected a duration, such as 100ms", quote(text));
  }
  const int64_t column = std::max(*wanted, round_step(length, kMostColumns));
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
  const Profile& profile = query.profile;
  const auto at_most = [&](int64_t bars) {
    return TimeSteps::covering(profile, round_step(profile.end_time() - profile.start_time, bars));
  };
  if (shows_running_time(query)) {
    json.field("type", "running");
    json.field("unit", "nanoseconds");
    json.field("decimals", 0);
    write_bins(json, bin_running_time(profile, at_most(most_bars)), profile);
    return {};
  }
  TRY_ASSIGN(const Selection selection, select_all_times(query));
  const int64_t bars = static_cast<int64_t>(profile.sample_count()) / kSamplesPerBar;
  const TimeSteps steps = at_most(std::min(most_bars, std::max(bars, kFewestBars)));
  write_summary(json, selection);
  write_bins(json, bin_samples(selection, steps, *query.environment.executor), profile);
  return {};
}

Status heatmap_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const Selection selection, select_all_times(query));
  TRY_ASSIGN(const int64_t rows, parameters.integer("rows", 50, 1, 200));
  TRY_ASSIGN(const int64_t column, heatmap_column(parameters.text("column", "1s"), rows,
                                                  profile.end_time() - profile.start_time));
  const TimeSteps columns = TimeSteps::covering(profile, column);
  const TimeSteps cells{columns.start, column / rows, columns.count * static_cast<size_t>(rows)};
  write_summary(json, selection);
  json.field("rows", rows);
  write_bins(json, bin_samples(selection, cells, *query.environment.executor), profile);
  return {};
}

}  // namespace profscope
