// The `heap` view of docs/heap.md.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "profile/api/views.h"
#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/query/series.h"

namespace profscope {
namespace {

void write_band_name(JsonWriter& json, const Band& band) {
  json.field("name", band.name);
  json.field("filter_key", band.is_label ? "tf" : "f");
  const std::string_view text = band.is_label || band.function.empty() ? band.name : band.function;
  const std::string pattern = "^" + escape_pattern(text) + "$";
  if (!band.is_label) return json.field("filter", pattern);
  std::string filter = std::string(kBandKey) + "=";
  // In a label filter a comma separates expressions.
  for (const char c : pattern) filter += c == ',' ? "\\x2c" : std::string(1, c);
  json.field("filter", filter);
}

std::vector<int64_t> sparkline_of(const Band& band, size_t census_count) {
  constexpr size_t kSparklinePoints = 40;
  std::vector<int64_t> values(std::min(kSparklinePoints, census_count));
  for (const Band::Point& point : band.points) {
    int64_t& value =
        values[static_cast<size_t>(uint64_t{point.census} * values.size() / census_count)];
    value = std::max(value, point.value);
  }
  return values;
}

Status write_band_table(JsonWriter& json, const Series& series, const Parameters& parameters) {
  TRY_ASSIGN(const int64_t offset, parameters.integer("offset", 0));
  TRY_ASSIGN(const int64_t limit, parameters.integer("limit", 50));
  const std::string_view sought = parameters.text("q");
  int64_t count = 0;
  json.array("rows", [&] {
    for (const Band& band : series.bands) {
      if (!contains_ignoring_case(band.name, sought)) continue;
      if (const int64_t row = count++; row < offset || row >= offset + limit) continue;
      json.object([&] {
        write_band_name(json, band);
        json.field("peak", band.peak.value);
        json.field("peak_time", series.censuses[band.peak.census].time);
        json.field("last", band.last);
        json.field("mean", band.mean);
        json.field("deviation", band.deviation);
        json.field("growth", band.growth);
        json.column("sparkline", sparkline_of(band, series.censuses.size()));
      });
    }
  });
  json.field("row_count", count);
  return {};
}

void write_heap_chart(JsonWriter& json, const Series& series, const SeriesChart& chart) {
  json.object("censuses", [&] {
    json.column("index", chart.censuses, [&](size_t at) { return series.first_census + at; });
    json.column("time", chart.censuses, [&](size_t at) { return series.censuses[at].time; });
    json.column("total", chart.censuses, [&](size_t at) { return series.totals[at]; });
    json.column("failed", chart.censuses,
                [&](size_t at) { return int{series.censuses[at].failed}; });
  });
  json.array("bands", [&] {
    for (const SeriesChart::Layer& layer : chart.layers) {
      json.object([&] {
        if (layer.band != nullptr) {
          write_band_name(json, *layer.band);
        } else {
          json.field("name", layer.name());
          json.field("filter_key", "");
          json.field("filter", "");
        }
        json.field("other", layer.band == nullptr);
        json.column("values", layer.values);
      });
    }
  });
  json.array("markers", [&] {
    for (const Marker& marker : chart.markers) {
      json.object([&] {
        json.field("time", marker.time);
        json.field("name", series.selection.profile.text(marker.name));
      });
    }
  });
  json.field("marker_count", chart.marker_count);
  json.array("readings", [&] {
    for (const SeriesChart::Line& line : chart.lines) {
      json.object([&] {
        json.field("name", line.name);
        json.column("time", line.readings, [](const Reading& reading) { return reading.time; });
        json.column("value", line.readings, [](const Reading& reading) { return reading.value; });
      });
    }
  });
}

Status write_censuses_in_use(JsonWriter& json, const Query& query) {
  TRY_ASSIGN(Query gauge, with_gauge(query));
  gauge.environment.warn = [](const std::string&) {};  // the series has warned already
  TRY_ASSIGN(const Selection selection, select_samples(gauge, {.nodes = false}));
  const auto write = [&](std::string_view name, std::optional<size_t> index, int64_t total) {
    if (!index) return;
    json.object(name, [&] {
      json.field("index", *index);
      json.field("time", selection.profile.censuses[*index].time);
      json.field("total", total);
    });
  };
  write("census", selection.census, selection.totals.after);
  write("base_census", selection.base_census, selection.totals.before);
  return {};
}

}  // namespace

Status heap_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const int64_t points, parameters.integer("points", 1000, 1));
  TRY_ASSIGN(const Series series, build_series(query));
  const SampleType& type = series.selection.type();
  json.field("type", type.type);
  json.field("unit", type.unit);
  json.field("decimals", type.decimals);
  json.field("order", series.order);
  json.field("census_count", series.censuses.size());
  json.field("band_count", series.bands.size());
  TRY(write_censuses_in_use(json, query));
  write_heap_chart(json, series,
                   chart_series(series, query.options.bands, static_cast<size_t>(points)));
  return write_band_table(json, series, parameters);
}

}  // namespace profscope
