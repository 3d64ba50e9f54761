// The `heap` view of docs/heap.md.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/model/event_names.h"
#include "profile/query/heap/series.h"
#include "profile/query/select/exact_filter.h"
#include "profile/query/totals/label_totals.h"

namespace profscope {
namespace {

// Shrinks bands to even steps of time, so that they have the chart's shape.
class Sparklines {
 public:
  explicit Sparklines(const std::vector<Census>& censuses) : censuses_(censuses) {
    for (size_t at = 0; at < censuses.size(); ++at) {
      if (!censuses[at].failed) taken_.push_back(at);
    }
  }

  // Each step has the peak of the censuses nearest to it, or else lies between those around it.
  std::vector<int64_t> of(const Band& band) const {
    if (taken_.size() < 2) return {band.peak.value};
    std::vector<int64_t> values;
    values.reserve(kSteps + 1);
    for (size_t step = 0; step <= kSteps; ++step) values.push_back(value_between(band, step));
    for (const Band::Point& point : band.points) {
      int64_t& value = values[static_cast<size_t>(std::lround(step_of(point.census)))];
      value = std::max(value, point.value);
    }
    return values;
  }

 private:
  static constexpr size_t kSteps = 80;

  double step_of(size_t census) const {
    const auto since_first = [&](size_t at) {
      return static_cast<double>(static_cast<uint64_t>(censuses_[at].time) -
                                 static_cast<uint64_t>(censuses_[taken_.front()].time));
    };
    return std::clamp(since_first(census) / since_first(taken_.back()), 0.0, 1.0) * kSteps;
  }

  int64_t value_between(const Band& band, size_t step) const {
    const auto place = static_cast<double>(step);
    const auto next = std::partition_point(taken_.begin() + 1, taken_.end() - 1,
                                           [&](size_t at) { return step_of(at) < place; });
    const double left = step_of(next[-1]);
    const double along = (place - left) / std::max(step_of(*next) - left, 1e-9);
    return std::llround((1 - along) * static_cast<double>(band.at(next[-1])) +
                        along * static_cast<double>(band.at(*next)));
  }

  const std::vector<Census>& censuses_;
  std::vector<size_t> taken_;
};

// A census that the other views show.
struct CensusInUse {
  size_t index = 0;  // in the profile
  int64_t time = 0;
  int64_t total = 0;
  std::optional<size_t> in_series;  // it may lie outside the time range
};

struct CensusesInUse {
  std::optional<CensusInUse> census;
  std::optional<CensusInUse> base;
};

Result<CensusesInUse> find_censuses_in_use(const Query& query, const Series& series) {
  if (!series.selection.type().is_gauge) return CensusesInUse{};
  TRY_ASSIGN(Query gauge, with_gauge(query));
  gauge.environment.warn = [](const std::string&) {};  // the series has warned already
  TRY_ASSIGN(const Selection selection, select_samples(gauge, {.nodes = false}));
  const auto describe = [&](std::optional<size_t> index,
                            int64_t total) -> std::optional<CensusInUse> {
    if (!index) return std::nullopt;
    CensusInUse census{*index, selection.profile.censuses[*index].time, total, std::nullopt};
    if (selection.range.contains(census.time)) census.in_series = *index - series.first_census;
    return census;
  };
  return CensusesInUse{describe(selection.census, selection.totals.filtered.after.sum),
                       describe(selection.base_census, selection.totals.filtered.before.sum)};
}

void write_census_in_use(JsonWriter& json, std::string_view name, const CensusInUse& census) {
  json.object(name, [&] {
    json.field("index", census.index);
    json.field("time", census.time);
    json.field("total", census.total);
  });
}

struct BandRow {
  const Band* band;
  std::optional<int64_t> value;
  std::optional<int64_t> base_value;

  static BandRow of(const Band& band, const CensusesInUse& in_use) {
    const auto value_at = [&](const std::optional<CensusInUse>& census) {
      return census && census->in_series ? std::optional(band.at(*census->in_series))
                                         : std::nullopt;
    };
    return {&band, value_at(in_use.census), value_at(in_use.base)};
  }
};

// What it takes to select a band and find its stacks.
void write_band(JsonWriter& json, const Series& series, const Options& options,
                const BandRow& row) {
  const Band& band = *row.band;
  json.field("name", band.name);
  json.field("filter_key", band.is_label ? "tf" : "f");
  json.field("filter", band.is_label ? std::string(kBandKey) + "=" + exact_label_pattern(band.name)
                                     : band_filter(options, series.selection.type(), band.name));
  if (row.value) json.field("value", *row.value);
  if (row.base_value) json.field("base_value", *row.base_value);
  json.field("peak_time", series.censuses[band.peak.census].time);
}

Result<std::vector<BandRow>> find_band_rows(const Query& query, const Parameters& parameters,
                                            const Series& series, const CensusesInUse& in_use) {
  TRY_ASSIGN(const LabelPredicate is_sought, search_of(parameters, query.environment));
  std::vector<BandRow> rows;
  for (const Band& band : series.bands) {
    if (is_sought(band.name)) rows.push_back(BandRow::of(band, in_use));
  }
  const std::string_view order = parameters.text("row_order");
  if (order.empty()) return rows;
  if (order != "peak" && order != "value" && order != "change") {
    return fail("invalid value {} for row_order: expected peak|value|change", quote(order));
  }
  const auto weight = [&](const BandRow& row) {
    if (order == "peak") return row.band->peak.value;
    return row.value.value_or(0) - (order == "change" ? row.base_value.value_or(0) : 0);
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const BandRow& a, const BandRow& b) { return weight(a) > weight(b); });
  return rows;
}

void write_band_history(JsonWriter& json, const Sparklines& sparklines, const Band& band) {
  json.field("peak", band.peak.value);
  json.field("last", band.last);
  json.field("mean", band.mean);
  json.field("deviation", band.deviation);
  json.field("growth", band.growth);
  json.column("sparkline", sparklines.of(band));
}

void write_heap_chart(JsonWriter& json, const Series& series, const Options& options,
                      const CensusesInUse& in_use, const SeriesChart& chart) {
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
          write_band(json, series, options, BandRow::of(*layer.band, in_use));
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

}  // namespace

Status heap_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const int64_t points, parameters.integer("points", 1000, 1));
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, 50));
  TRY_ASSIGN(const Series series, build_chart_series(query));
  TRY_ASSIGN(const CensusesInUse in_use, find_censuses_in_use(query, series));
  TRY_ASSIGN(const std::vector<BandRow> rows, find_band_rows(query, parameters, series, in_use));
  const SampleType& type = series.selection.type();
  json.field("type", type.type);
  json.field("unit", type.unit);
  json.field("decimals", type.decimals);
  json.field("order", series.order);
  json.field("census_count", series.censuses.size());
  json.field("band_count", series.bands.size());
  ChartExtras extras{parameters.text("band"), {}};
  for (const auto& [name, census] :
       {std::pair("census", in_use.census), {"base_census", in_use.base}}) {
    if (census) write_census_in_use(json, name, *census);
    if (census && census->in_series) extras.censuses.push_back(*census->in_series);
  }
  write_heap_chart(json, series, query.options, in_use,
                   chart_series(series, query.options.bands, static_cast<size_t>(points), extras));
  const Sparklines sparklines(series.censuses);
  write_rows(json, "rows", paging.page(rows), [&](const BandRow& row) {
    write_band(json, series, query.options, row);
    write_band_history(json, sparklines, *row.band);
  });
  json.field("row_count", rows.size());
  return {};
}

}  // namespace profscope
