// A gauge over time, band by band.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

struct Band {
  struct Point {
    size_t census = 0;  // in Series::censuses
    int64_t value = 0;
  };
  std::string name;
  bool is_label = false;      // the name is that of a `band` label, not of a node
  std::vector<Point> points;  // by census; where there is none, the value is 0

  Point peak;
  int64_t last = 0;
  int64_t growth = 0;
  double mean = 0;
  double deviation = 0;

  int64_t at(size_t census) const;
};

struct Series {
  Selection selection;
  std::vector<Census> censuses;  // those in the time range
  size_t first_census = 0;       // the index of censuses[0] in the profile
  std::vector<int64_t> totals;   // for each census
  std::string order;
  std::vector<Band> bands;  // in that order
};

// The query with its sample type changed to a gauge, unless it is one.
Result<Query> with_gauge(Query query);

// In a comparison, of the newer side.
Result<Series> build_series(const Query& query);

// The same, except that a log with heap sizes but no censuses gives a series with no bands.
Result<Series> build_chart_series(const Query& query);
bool has_heap_readings(const Profile& profile);

// What a chart has room for.
struct SeriesChart {
  struct Layer {
    const Band* band = nullptr;   // null for the sum of the rest
    std::vector<int64_t> values;  // for each of `censuses`
    std::string_view name() const;
  };
  struct Line {
    std::string_view name;
    std::vector<Reading> readings;  // by time
  };
  std::vector<size_t> censuses;  // in Series::censuses
  std::vector<Layer> layers;
  std::vector<Line> lines;
  std::vector<Marker> markers;  // by time
  size_t marker_count = 0;      // before they were thinned
};

// What a chart shows although it would have no room.
struct ChartExtras {
  std::string_view band;
  std::vector<size_t> censuses;  // in Series::censuses
};

// `band_count` bands (0: all) at about `points` censuses. Each is a real one: the largest of its
// neighbours.
SeriesChart chart_series(const Series& series, int64_t band_count, size_t points,
                         const ChartExtras& extras = {});

// Those of kind kMarker, by time.
std::vector<Marker> markers_in(const Profile& profile, TimeRange range);

}  // namespace profscope
