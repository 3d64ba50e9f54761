// -series and -hp: a heap over time, as data.
#include "profile/query/heap/series.h"

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "profile/base/escape.h"
#include "profile/base/json_writer.h"
#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/time_plot.h"

namespace profscope {
namespace {

// Calls `visit(band, point)` for each band in turn, census by census. `point` is null where the
// census does not have the band.
class SeriesCursor {
 public:
  explicit SeriesCursor(const Series& series) : series_(series), next_(series.bands.size()) {}

  template <class Visit>
  void visit_census(size_t census, Visit visit) {
    for (size_t band = 0; band < next_.size(); ++band) {
      const std::vector<Band::Point>& points = series_.bands[band].points;
      const bool has_point = next_[band] < points.size() && points[next_[band]].census == census;
      visit(band, has_point ? &points[next_[band]++] : nullptr);
    }
  }

 private:
  const Series& series_;
  std::vector<size_t> next_;
};

// Written directly: a ReportTable would hold three strings for each of millions of cells.
std::string series_csv(const Series& series) {
  std::vector<std::string> names;
  names.reserve(series.bands.size());
  for (const Band& band : series.bands) names.push_back("," + csv_cell(band.name) + ",");
  const int decimals = series.selection.type().decimals;
  std::string out = "time,band,value\n";
  SeriesCursor cursor(series);
  for (size_t at = 0; at < series.censuses.size(); ++at) {
    const Census& census = series.censuses[at];
    const std::string time = format_fixed(census.time, 9);
    cursor.visit_census(at, [&](size_t band, const Band::Point* point) {
      out.append(time).append(names[band]);
      if (!census.failed) out += point == nullptr ? "0" : format_fixed(point->value, decimals);
      out += '\n';
    });
  }
  return out;
}

std::string series_json(const Series& series) {
  JsonWriter json;
  json.object([&] {
    json.field("type", series.selection.type().type);
    json.field("unit", series.selection.type().unit);
    json.field("decimals", series.selection.type().decimals);
    json.array("rows", [&] {
      SeriesCursor cursor(series);
      for (size_t at = 0; at < series.censuses.size(); ++at) {
        cursor.visit_census(at, [&](size_t band, const Band::Point* point) {
          json.object([&] {
            json.key("time").raw(format_fixed(series.censuses[at].time, 9));
            json.field("band", series.bands[band].name);
            if (series.censuses[at].failed) return json.key("value").raw("null");
            json.field("value", point == nullptr ? 0 : point->value);
          });
        });
      }
    });
  });
  return json.take() + "\n";
}

// A word that hp2ps reads as one name.
std::string hp_band_name(std::string_view name) {
  constexpr size_t kLongestName = 4000;  // its buffer holds 5000
  std::string word(name.substr(0, kLongestName));
  for (char& c : word) {
    if (static_cast<unsigned char>(c) <= ' ') c = '_';
  }
  for (const char* keyword :
       {"JOB", "DATE", "SAMPLE_UNIT", "VALUE_UNIT", "MARK", "BEGIN_SAMPLE", "END_SAMPLE"}) {
    if (word == keyword) return "_" + word;
  }
  const bool is_other_token =
      word.empty() || word[0] == '"' || (is_digit(word[0]) && !word.starts_with("0x"));
  return is_other_token ? "_" + word : word;
}

std::string hp_string(std::string_view text) {
  constexpr size_t kLongestString = 4000;
  std::string quoted = "\"";
  for (const char c : text.substr(0, kLongestString)) {
    if (c == '"') quoted += c;
    quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return quoted + "\"";
}

// With at least GHC's six decimals.
std::string hp_time(int64_t time) {
  constexpr int64_t kSecond = 1'000'000'000;
  std::string text = fmt::format("{}.{:09}", time / kSecond, time % kSecond);
  if (text.ends_with("000")) text.resize(text.size() - 3);
  return text;
}

std::string hp_header(const Selection& selection) {
  const std::string_view job = job_of(selection.profile);
  const int64_t date = selection.profile.time_nanos;
  return fmt::format(
      "JOB {}\nDATE {}\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT {}\n",
      hp_string(job.empty() ? selection.type().type : job),
      hp_string(date == 0 ? "unknown" : format_local_time(date, "%a %b %e %H:%M %Y")),
      hp_string(selection.type().unit));
}

}  // namespace

Result<Report> series_report(const Query& query, std::string_view /*argument*/) {
  constexpr uint64_t kMostRows = 100'000'000;
  TRY_ASSIGN(const Series series, build_series(query));
  if (uint64_t{series.bands.size()} * series.censuses.size() > kMostRows) {
    return fail("{} bands at {} censuses are too many rows; narrow them with -focus or -time_range",
                series.bands.size(), series.censuses.size());
  }
  return Report{query.options.json ? series_json(series) : series_csv(series)};
}

Result<Report> hp_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Series series, build_series(query));
  if (series.censuses.empty()) return fail("there is no census in the time range");
  std::vector<std::string> lines(series.censuses.size());
  for (const Band& band : series.bands) {
    const std::string name = hp_band_name(band.name);
    for (const Band::Point& point : band.points) {
      lines[point.census] += fmt::format("{}\t{}\n", name, point.value);
    }
  }
  const std::vector<Marker> marks = markers_in(series.selection.profile, series.selection.range);
  auto mark = marks.begin();
  std::string out = hp_header(series.selection);
  const auto write_marks_up_to = [&](int64_t time) {
    for (; mark != marks.end() && mark->time <= time; ++mark)
      out += "MARK " + hp_time(mark->time) + "\n";
  };
  for (size_t at = 0; at < lines.size(); ++at) {
    const Census& census = series.censuses[at];
    if (census.failed) continue;
    write_marks_up_to(census.time);
    out += fmt::format("BEGIN_SAMPLE {0}\n{1}END_SAMPLE {0}\n", hp_time(census.time),
                       std::exchange(lines[at], {}));
  }
  write_marks_up_to(INT64_MAX);
  return Report{std::move(out)};
}

}  // namespace profscope
