#include "profile/query/heap/series.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "profile/model/event_names.h"
#include "profile/query/names/bands.h"

namespace profscope {
namespace {

size_t first_census_from(const std::vector<Census>& censuses, int64_t time) {
  const auto is_earlier = [](const Census& census, int64_t other) { return census.time < other; };
  return static_cast<size_t>(std::lower_bound(censuses.begin(), censuses.end(), time, is_earlier) -
                             censuses.begin());
}

// Says which band each sample belongs to, adding the bands as it meets them.
class BandFinder {
 public:
  BandFinder(const Selection& selection, std::vector<Band>& bands)
      : selection_(selection),
        bands_(bands),
        band_key_(selection.profile.strings.find(kBandKey)),
        skips_libraries_(bands_skip_libraries(selection.type())),
        by_labels_(selection.profile.label_sets.size(), kUnknown),
        by_stack_(selection.profile.stacks.size(), kUnknown) {}

  Band& find(LabelSetId labels, StackId stack) {
    size_t& labelled = by_labels_[labels];
    if (labelled == kUnknown) {
      const Label* label = selection_.profile.label_sets.find(labels, band_key_);
      labelled = label == nullptr || label->is_number()
                     ? kUnlabelled
                     : named(std::string(selection_.profile.text(label->text)), true);
    }
    if (labelled != kUnlabelled) return bands_[labelled];

    size_t& band = by_stack_[stack];
    if (band == kUnknown) band = of_frames(stack);
    return bands_[band];
  }

 private:
  static constexpr size_t kUnknown = SIZE_MAX;
  static constexpr size_t kUnlabelled = SIZE_MAX - 1;

  size_t of_frames(StackId stack) {
    const NodeId node =
        band_node(*selection_.node_table, selection_.locations(stack), skips_libraries_);
    return named(
        node == kNone<NodeId> ? std::string(kFramelessBand) : selection_.nodes()[node].label(),
        false);
  }

  size_t named(std::string name, bool is_label) {
    const auto [found, is_new] = by_name_.try_emplace(name, bands_.size());
    if (is_new) {
      Band& band = bands_.emplace_back();
      band.name = std::move(name);
      band.is_label = is_label;
    }
    return found->second;
  }

  const Selection& selection_;
  std::vector<Band>& bands_;
  StringId band_key_;
  bool skips_libraries_;
  Table<LabelSetId, size_t> by_labels_;
  Table<StackId, size_t> by_stack_;
  std::unordered_map<std::string, size_t> by_name_;
};

// Merged profiles bring a band's censuses out of order, and perhaps twice.
void sort_band_points(std::vector<Band::Point>& points) {
  const auto is_earlier = [](const auto& a, const auto& b) { return a.census < b.census; };
  if (std::is_sorted(points.begin(), points.end(), is_earlier)) return;
  std::sort(points.begin(), points.end(), is_earlier);
  size_t last = 0;
  for (size_t next = 1; next < points.size(); ++next) {
    if (points[next].census == points[last].census) {
      points[last].value += points[next].value;
    } else {
      points[++last] = points[next];
    }
  }
  points.resize(last + 1);
}

void collect_bands(Series& series) {
  const Selection& selection = series.selection;
  // With several types, a zero is just a sample of another.
  const bool keeps_zeros = selection.profile.sample_types.size() == 1;
  BandFinder finder(selection, series.bands);
  size_t census = 0;
  selection.for_each_sample([&](const SelectedSample& sample) {
    if (sample.side == Side::kBefore || (sample.value == 0 && !keeps_zeros)) return;
    const auto is_its_census = [&] {
      return census < series.censuses.size() && series.censuses[census].time == sample.time;
    };
    if (!is_its_census()) census = first_census_from(series.censuses, sample.time);
    if (!is_its_census()) return;
    std::vector<Band::Point>& points = finder.find(sample.labels, sample.stack).points;
    if (points.empty() || points.back().census != census) points.push_back({census, 0});
    points.back().value += sample.value;
  });
  for (Band& band : series.bands) {
    sort_band_points(band.points);
    for (Band::Point& point : band.points) {
      point.value = selection.normalization(point.value);
      series.totals[point.census] += point.value;
    }
  }
}

// The first and last censuses that hold anything, whatever the filters. GHC begins and ends with an
// empty one, between which nothing would ever have grown.
std::pair<size_t, size_t> filled_censuses(const Series& series) {
  const Selection& selection = series.selection;
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;
  for (const auto& chunk : selection.profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      const int64_t time = chunk->times[row];
      if (chunk->values[selection.type_index][row] <= 0 ||
          selection.profile.side_of(chunk->runs[row]) == Side::kBefore)
        continue;
      if (!selection.range.contains(time)) continue;
      first = std::min(first, time);
      last = std::max(last, time);
    }
  }
  return {first_census_from(series.censuses, first), first_census_from(series.censuses, last)};
}

void measure_bands(Series& series) {
  const auto [first, last] = filled_censuses(series);
  const auto taken = static_cast<double>(std::count_if(
      series.censuses.begin(), series.censuses.end(), [](const Census& c) { return !c.failed; }));
  for (Band& band : series.bands) {
    band.peak = band.points.front();
    for (const Band::Point& point : band.points) {
      if (point.value > band.peak.value) band.peak = point;
      band.mean += static_cast<double>(point.value);
    }
    band.mean /= taken;
    double squares = (taken - static_cast<double>(band.points.size())) * band.mean * band.mean;
    for (const Band::Point& point : band.points) {
      const double distance = static_cast<double>(point.value) - band.mean;
      squares += distance * distance;
    }
    band.deviation = std::sqrt(squares / taken);
    band.last = band.at(last);
    band.growth = band.last - band.at(first);
  }
}

void order_bands(Series& series) {
  const auto weight = [&](const Band& band) {
    if (series.order == "name") return std::pair(0.0, 0.0);
    if (series.order == "growth") return std::pair(static_cast<double>(band.growth), band.mean);
    return std::pair(series.order == "variation" ? band.deviation : band.mean, band.mean);
  };
  std::sort(series.bands.begin(), series.bands.end(), [&](const Band& a, const Band& b) {
    return weight(a) != weight(b) ? weight(a) > weight(b) : a.name < b.name;
  });
}

}  // namespace

int64_t Band::at(size_t census) const {
  const auto found =
      std::lower_bound(points.begin(), points.end(), census,
                       [](const Point& point, size_t c) { return point.census < c; });
  return found != points.end() && found->census == census ? found->value : 0;
}

Result<Query> with_gauge(Query query) {
  const std::vector<SampleType>& types = query.profile.sample_types;
  TRY_ASSIGN(const size_t chosen, find_sample_type(query.profile, query.options.sample_index));
  if (types[chosen].is_gauge) return query;
  for (size_t index = 0; index < types.size(); ++index) {
    if (!types[index].is_gauge) continue;
    query.options.sample_index = std::to_string(index);
    return query;
  }
  return fail(
      "this profile has no censuses; a heap over time comes from a GHC heap profile, -every or "
      "-snapshots");
}

Result<Series> build_series(const Query& query) {
  TRY_ASSIGN(const Query gauge, with_gauge(query));
  if (query.profile.has_trials()) return fail("a heap over time shows one run; leave out -runs");
  Series series;
  TRY_ASSIGN(series.selection, select_samples(gauge, {.every_census = true}));
  const Selection& selection = series.selection;
  const std::vector<Census>& all = selection.profile.censuses;
  series.first_census = first_census_from(all, selection.range.start);
  for (size_t at = series.first_census; at < all.size() && all[at].time < selection.range.end;
       ++at) {
    series.censuses.push_back(all[at]);
  }
  series.totals.resize(series.censuses.size());
  series.order = query.options.band_order;
  if (series.order.empty())
    series.order = selection.type().type == kGhcHeapType ? "size" : "growth";

  collect_bands(series);
  if (query.environment.cancelled()) return cancelled_error();
  measure_bands(series);
  order_bands(series);
  return series;
}

}  // namespace profscope
