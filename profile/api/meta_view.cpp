// What a profile is, and what its filters leave of it.
#include <algorithm>
#include <array>
#include <ctime>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/model/estimates.h"
#include "profile/query/heap/series.h"
#include "profile/query/select/trials.h"

namespace profscope {
namespace {

std::string iso_time(int64_t nanos) {
  const std::time_t seconds = nanos / 1'000'000'000;
  std::tm utc{};
  if (nanos == 0 || gmtime_r(&seconds, &utc) == nullptr) return "";
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &utc)};
}

std::set<std::string_view> label_keys_of(const Profile& profile) {
  std::set<std::string_view> keys;
  for (const LabelSetId set : profile.label_sets.ids()) {
    for (const Label& label : profile.label_sets[set]) keys.insert(profile.text(label.key));
  }
  return keys;
}

std::string_view option_kind(const Option& option) {
  if (option.is_switch()) return "switch";
  if (std::holds_alternative<Filter*>(option.field)) return "filter";
  return std::holds_alternative<std::string*>(option.field) ? "text" : "number";
}

std::string url_value(const Option& option) {
  return option.is_switch() ? option.value().substr(0, 1) : option.value();
}

void write_options(JsonWriter& json, Options options) {
  Options defaults;
  const std::vector<Option> default_rows = option_table(defaults);
  for (const Option& option : option_table(options)) {
    if (option.parameter.empty()) continue;
    json.object([&] {
      json.field("flag", option.flag);
      json.field("parameter", option.parameter);
      json.field("kind", option_kind(option));
      json.column("choices", option.choices());
      json.field("default", url_value(*find_option(default_rows, option.flag)));
      if (Filter* const* filter = std::get_if<Filter*>(&option.field)) {
        json.column("value", (*filter)->expressions);
      } else {
        json.field("value", url_value(option));
      }
      json.field("help", option.help);
    });
  }
}

// A chunk is asked as a whole, which is exact unless it mixes timed and untimed samples.
bool has_timed_values(const Profile& profile, size_t type) {
  return std::any_of(profile.chunks.begin(), profile.chunks.end(), [&](const auto& chunk) {
    return chunk->has_times() && (chunk->values[type].min() != 0 || chunk->values[type].max() != 0);
  });
}

// Unknown for a comparison that pprof wrote: its file has only the sum.
void write_durations_of_sides(JsonWriter& json, const Profile& profile) {
  const int64_t before = profile.before_duration_nanos;
  if (!profile.is_comparison() || before <= 0 || before >= profile.duration_nanos) return;
  json.field("before_duration", before);
  json.field("after_duration", profile.duration_nanos - before);
}

void write_abilities(JsonWriter& json, const Profile& profile) {
  const auto any = [](const auto& rows, auto test) {
    return std::any_of(rows.begin(), rows.end(), test);
  };
  json.field("has_times", profile.has_times());
  json.field("has_sample_times",
             any(profile.chunks, [](const auto& chunk) { return chunk->has_times(); }));
  json.field("has_tracks", !profile.tracks.empty());
  const auto has_track = [&](Track::Kind kind) {
    return any(profile.tracks, [&](const Track& track) { return track.kind == kind; });
  };
  json.field("has_spans", has_track(Track::Kind::kSpans));
  json.field("has_events",
             has_track(Track::Kind::kSpans) || has_track(Track::Kind::kProcessor) ||
                 any(profile.events, [](const auto& chunk) { return !chunk->markers.empty(); }));
  json.field("has_heap_readings", has_heap_readings(profile));
  json.field("has_lines", any(profile.lines, [](const Line& line) { return line.line != 0; }));
  json.field("has_addresses", any(profile.locations, [](const Location& location) {
               return location.address != 0 && location.mapping != kNone<MappingId>;
             }));
  json.field("is_comparison", profile.is_comparison());
}

}  // namespace

Status meta_view(const Query& query, const Parameters& /*parameters*/, JsonWriter& json) {
  const Profile& profile = query.profile;
  json.array("sample_types", [&] {
    for (size_t index = 0; index < profile.sample_types.size(); ++index) {
      const SampleType& type = profile.sample_types[index];
      json.object([&] {
        json.field("type", type.type);
        json.field("unit", type.unit);
        json.field("decimals", type.decimals);
        json.field("gauge", type.is_gauge);
        json.field("timed", has_timed_values(profile, index));
      });
    }
  });
  const Result<size_t> usual = find_sample_type(profile, "");
  json.field("default_sample_type", usual ? profile.sample_types[*usual].type : "");
  json.field("binary", profile.mappings.empty()
                           ? ""
                           : base_name(profile.text(profile.mappings.begin()->file)));
  json.field("time", iso_time(profile.time_nanos));
  json.field("duration", profile.duration_nanos);
  write_durations_of_sides(json, profile);
  json.field("sample_count", profile.sample_count());
  json.column("comments", profile.comments);
  std::vector<std::string> notes = profile.notes;
  if (has_estimated_stacks(profile)) notes.emplace_back(kEstimatedStacks);
  json.column("notes", notes);
  json.field("doc_url", profile.doc_url);
  json.column("label_keys", label_keys_of(profile));
  json.field("start_time", profile.start_time);
  json.field("end_time", profile.end_time());
  json.field("census_count", profile.censuses.size());
  TRY_ASSIGN(const std::vector<Trial> trials, trials_of(profile, {}));
  json.field("run_count", trials.size());
  json.field("per_operation", is_per_operation(profile));
  write_abilities(json, profile);
  json.array("options", [&] { write_options(json, query.options); });
  return {};
}

Status totals_view(const Query& query, const Parameters& /*parameters*/, JsonWriter& json) {
  TRY_ASSIGN(const Selection selection, select_samples(query, {.nodes = false}));
  write_summary(json, selection);
  if (!selection.is_comparison) return {};
  TRY_ASSIGN(const Shared<TotalComparison> total, estimate_total(query, selection));
  write_run_statistics(json, *total);
  return {};
}

}  // namespace profscope
