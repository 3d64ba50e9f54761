// Thins a series to what a chart has room for.
#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "profile/model/event_names.h"
#include "profile/query/heap/series.h"

namespace profscope {
namespace {

// Calls `visit(begin, end)` for at most `runs` even runs of the indexes below `count`.
template <class Visit>
void for_each_even_run(size_t count, size_t runs, Visit visit) {
  runs = std::min(runs, count);
  const auto start_of = [&](size_t run) {
    return static_cast<size_t>(uint64_t{count} * run / runs);
  };
  for (size_t run = 0; run < runs; ++run) visit(start_of(run), start_of(run + 1));
}

std::vector<size_t> largest_censuses(const Series& series, size_t points,
                                     std::vector<size_t> chosen) {
  for_each_even_run(series.censuses.size(), points, [&](size_t begin, size_t end) {
    std::optional<size_t> largest;
    std::optional<size_t> failed;
    for (size_t at = begin; at < end; ++at) {
      if (series.censuses[at].failed) {
        failed = at;
      } else if (!largest || series.totals[at] > series.totals[*largest]) {
        largest = at;
      }
    }
    if (largest) chosen.push_back(*largest);
    if (failed) chosen.push_back(*failed);
  });
  std::sort(chosen.begin(), chosen.end());
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

std::vector<const Band*> charted_bands(const Series& series, int64_t band_count,
                                       std::string_view extra) {
  std::vector<const Band*> bands;
  bands.reserve(series.bands.size());
  for (const Band& band : series.bands) bands.push_back(&band);
  if (band_count <= 0 || band_count >= static_cast<int64_t>(bands.size())) return bands;
  if (series.order == "name") {
    std::stable_sort(bands.begin(), bands.end(),
                     [](const Band* a, const Band* b) { return a->mean > b->mean; });
  }
  const auto is_spare = [&](const Band* band) { return extra.empty() || band->name != extra; };
  bands.erase(std::remove_if(bands.begin() + static_cast<std::ptrdiff_t>(band_count), bands.end(),
                             is_spare),
              bands.end());
  std::sort(bands.begin(), bands.end());  // back to the series' order
  return bands;
}

std::vector<SeriesChart::Line> chart_lines(const Selection& selection, size_t points) {
  const Profile& profile = selection.profile;
  std::map<std::string_view, std::vector<Reading>> by_name;
  for (const auto& chunk : profile.events) {
    for (const Reading& reading : chunk->readings) {
      if (profile.text(reading.unit) == selection.type().unit &&
          selection.range.contains(reading.time)) {
        by_name[profile.text(reading.name)].push_back(reading);
      }
    }
  }
  std::vector<SeriesChart::Line> lines;
  for (auto& entry : by_name) {
    std::vector<Reading>& readings = entry.second;
    std::stable_sort(readings.begin(), readings.end(),
                     [](const Reading& a, const Reading& b) { return a.time < b.time; });
    lines.push_back({entry.first, {}});
    for_each_even_run(readings.size(), points, [&](size_t begin, size_t end) {
      lines.back().readings.push_back(
          *std::max_element(readings.data() + begin, readings.data() + end,
                            [](const Reading& a, const Reading& b) { return a.value < b.value; }));
    });
  }
  return lines;
}

}  // namespace

bool has_heap_readings(const Profile& profile) {
  const StringId bytes = profile.strings.find("bytes");
  return std::any_of(profile.events.begin(), profile.events.end(), [&](const auto& chunk) {
    return std::any_of(chunk->readings.begin(), chunk->readings.end(),
                       [&](const Reading& reading) { return reading.unit == bytes; });
  });
}

Result<Series> build_chart_series(const Query& query) {
  const std::vector<SampleType>& types = query.profile.sample_types;
  const auto is_gauge = [](const SampleType& type) { return type.is_gauge; };
  if (std::any_of(types.begin(), types.end(), is_gauge) || !has_heap_readings(query.profile)) {
    return build_series(query);
  }
  Series series;
  Selection& selection = series.selection;
  selection.profile = query.profile;
  selection.profile.chunks.clear();
  selection.profile.sample_types = {{std::string(kGhcHeapType), "bytes"}};
  selection.is_comparison = query.profile.is_comparison();
  TRY_ASSIGN(selection.range, parse_time_range(query.options.time_range));
  return series;
}

std::string_view SeriesChart::Layer::name() const {
  return band == nullptr ? std::string_view("(other)") : band->name;
}

std::vector<Marker> markers_in(const Profile& profile, TimeRange range) {
  std::vector<Marker> markers;
  for (const auto& chunk : profile.events) {
    for (const Marker& marker : chunk->markers) {
      if (marker.kind == Marker::Kind::kMarker && range.contains(marker.time))
        markers.push_back(marker);
    }
  }
  std::stable_sort(markers.begin(), markers.end(),
                   [](const Marker& a, const Marker& b) { return a.time < b.time; });
  return markers;
}

SeriesChart chart_series(const Series& series, int64_t band_count, size_t points,
                         const ChartExtras& extras) {
  constexpr size_t kMostMarkers = 500;
  SeriesChart chart;
  chart.censuses = largest_censuses(series, points, extras.censuses);
  SeriesChart::Layer rest;
  for (const size_t census : chart.censuses) rest.values.push_back(series.totals[census]);
  for (const Band* band : charted_bands(series, band_count, extras.band)) {
    SeriesChart::Layer& layer = chart.layers.emplace_back();
    layer.band = band;
    for (size_t at = 0; at < chart.censuses.size(); ++at) {
      layer.values.push_back(band->at(chart.censuses[at]));
      rest.values[at] -= layer.values.back();
    }
  }
  if (chart.layers.size() < series.bands.size()) chart.layers.push_back(std::move(rest));

  // Readings have no labels, so those of two sides cannot be told apart.
  if (!series.selection.is_comparison) chart.lines = chart_lines(series.selection, points);
  const std::vector<Marker> markers = markers_in(series.selection.profile, series.selection.range);
  chart.marker_count = markers.size();
  for_each_even_run(markers.size(), kMostMarkers,
                    [&](size_t begin, size_t) { chart.markers.push_back(markers[begin]); });
  return chart;
}

}  // namespace profscope
