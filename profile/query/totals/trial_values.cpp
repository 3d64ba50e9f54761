#include "profile/query/totals/trial_values.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "profile/model/units.h"

namespace profscope {
namespace {

// For a profile that counts its samples but has no period, as perf's of cycles and V8's.
double mean_sample_value(const Profile& profile, size_t type) {
  const std::vector<SampleType>& types = profile.sample_types;
  const auto count_type = std::find_if(types.begin(), types.end(), counts_samples);
  if (count_type == types.end()) return 0;
  double sum = 0;
  double count = 0;
  for (const auto& chunk : profile.chunks) {
    const auto values = chunk->values[type].reader();
    const auto counts = chunk->values[static_cast<size_t>(count_type - types.begin())].reader();
    for (size_t row = 0, size = chunk->size(); row < size; ++row) {
      if (values[row] <= 0 || counts[row] <= 0) continue;
      sum += static_cast<double>(values[row]);
      count += static_cast<double>(counts[row]);
    }
  }
  return count > 0 ? sum / count : 0;
}

// As recorded; 0 if it is unknown.
double value_of_one_sample(const Profile& profile, size_t type_index) {
  const SampleType& type = profile.sample_types[type_index];
  if (counts_samples(type)) return 1;
  if (type.is_gauge) return 0;
  const std::optional<double> ratio = unit_ratio(profile.period_type.unit, type.unit);
  const bool is_sampled = unit_ratio(type.unit, "nanoseconds") || unit_ratio(type.unit, "bytes");
  if (!ratio || !is_sampled || profile.period <= 1) return mean_sample_value(profile, type_index);
  return static_cast<double>(profile.period) * *ratio * std::pow(10.0, type.decimals);
}

// Of a gauge, averaging has zeroed all but one census of each run. In a counter, a zero may only be
// a tiny value that was rounded.
bool is_in_other_census(const Selection& selection, int64_t averaged) {
  return averaged == 0 && selection.type().is_gauge;
}

// Each run's total before any filter.
Table<RunId, double> whole_run_totals(const Profile& recorded, const Selection& selection) {
  Table<RunId, double> totals(recorded.runs.size());
  for (size_t at = 0; at < recorded.chunks.size(); ++at) {
    const SampleChunk& chunk = *recorded.chunks[at];
    for (uint32_t row = 0; row < chunk.size(); ++row) {
      const int64_t averaged = selection.profile.chunks[at]->values[selection.type_index][row];
      if (is_in_other_census(selection, averaged)) continue;
      totals[chunk.runs[row]] +=
          std::abs(static_cast<double>(chunk.values[selection.type_index][row]));
    }
  }
  return totals;
}

// Gives each run the mean total of the base, which takes the machine's speed out of the spread.
void normalize_trials(std::span<const Trial> trials, const Table<RunId, double>& totals, Side base,
                      std::vector<double>& factors) {
  std::vector<double> base_totals;
  for (size_t at = 0; at < trials.size(); ++at) {
    if (trials[at].side == base) base_totals.push_back(totals[trials[at].run] * factors[at]);
  }
  const double wanted = Moments::of(base_totals, 0).mean;
  for (size_t at = 0; at < trials.size(); ++at) {
    if (totals[trials[at].run] > 0) factors[at] = wanted / totals[trials[at].run];
  }
}

}  // namespace

bool counts_samples(const SampleType& type) {
  return (type.type == "samples" || type.type == "sample") && type.decimals == 0 &&
         (type.unit == "count" || type.unit == "samples");
}

Result<TrialValues> TrialValues::of(const Query& query, const Selection& selection,
                                    size_t cell_count, const CellsOf& cells_of) {
  const Profile& recorded = query.profile;
  const SampleType& type = recorded.sample_types[selection.type_index];
  TrialValues values;
  TRY_ASSIGN(values.trials_, trials_of(recorded, query.options));
  values.mean_ = selection.mean;
  const double scale = std::pow(10.0, selection.type().decimals - type.decimals);
  for (Trial& trial : values.trials_) {
    if (query.options.swap && selection.is_comparison) {
      trial.side = trial.side == Side::kAfter ? Side::kBefore : Side::kAfter;
    }
    values.factors_.push_back(selection.mean ? 1 : scale / trial.divisor(type));
  }
  if (!selection.mean) {
    std::vector<double>& factors = values.factors_;
    if (query.options.normalize) {
      normalize_trials(values.trials_, whole_run_totals(recorded, selection),
                       selection.is_comparison ? Side::kBefore : Side::kAfter, factors);
    }
    values.tick_ =
        value_of_one_sample(recorded, selection.type_index) * Moments::of(factors, 0).mean;
  }
  values.points_.resize(cell_count);
  values.add_samples(recorded, selection, cells_of);
  return values;
}

void TrialValues::add_samples(const Profile& recorded, const Selection& selection,
                              const CellsOf& cells_of) {
  Table<RunId, uint32_t> trial_of(recorded.runs.size(), UINT32_MAX);
  for (uint32_t at = 0; at < trials_.size(); ++at) trial_of[trials_[at].run] = at;
  Table<CellId, size_t> last_sample(points_.size());
  size_t serial = 0;
  std::vector<CellId> cells;
  for (size_t at = 0; at < recorded.chunks.size(); ++at) {
    const auto values = recorded.chunks[at]->values[selection.type_index].reader();
    selection.for_each_sample(*selection.profile.chunks[at], [&](const SelectedSample& sample) {
      const Weight averaged = selection.weight(sample);
      const Weight weight{is_in_other_census(selection, averaged.sum) ? 0 : values[sample.row],
                          averaged.divisor};
      const uint32_t trial = trial_of[sample.run];
      if (trial == UINT32_MAX || weight == Weight()) return;
      cells.assign(1, CellId::kTotal);
      if (cells_of) cells_of(sample.stack, cells);
      ++serial;
      for (const CellId cell : cells) {
        if (std::exchange(last_sample[cell], serial) == serial) continue;
        std::vector<Point>& points = points_[cell];
        if (points.empty() || points.back().trial != trial) points.push_back({trial, {}});
        points.back().weight += weight;
      }
    });
  }
}

std::vector<double> TrialValues::series(CellId cell) const {
  std::vector<Weight> weights(trials_.size());
  for (const Point& point : points_[cell]) weights[point.trial] += point.weight;
  std::vector<double> series;
  series.reserve(weights.size());
  for (const Weight& weight : weights) {
    const double value = static_cast<double>(weight.sum) * factors_[series.size()];
    series.push_back(!mean_                ? value
                     : weight.divisor == 0 ? std::numeric_limits<double>::quiet_NaN()
                                           : value / static_cast<double>(weight.divisor));
  }
  return series;
}

BySide<Moments> TrialValues::moments(CellId cell) const {
  const std::vector<double> all = series(cell);
  BySide<std::vector<double>> sides;
  for (size_t at = 0; at < all.size(); ++at) sides[trials_[at].side].push_back(all[at]);
  return {Moments::of(sides.after, tick_), Moments::of(sides.before, tick_)};
}

bool TrialValues::is_testable(CellId cell) const {
  constexpr size_t kEnoughRuns = 5;
  return points_[cell].size() >= std::clamp<size_t>(trials_.size() / 2, 1, kEnoughRuns);
}

size_t TrialValues::bytes() const {
  size_t sum = points_.bytes();
  for (const std::vector<Point>& points : points_) sum += points.size() * sizeof(Point);
  return sum;
}

Result<Shared<TrialValues>> node_trial_values(const Query& query, const Selection& selection) {
  const CacheKey key("trial values", selection.key, query.options.normalize);
  return cached<TrialValues>(query, key, [&](const Query& own) {
    std::vector<Frame> scratch;
    const auto cells_of = [&](StackId stack, std::vector<CellId>& cells) {
      const std::span<const Frame> frames = selection.frames(stack, scratch);
      if (!frames.empty()) cells.push_back(node_cell(frames.front().node(), false));
      for (const Frame frame : frames) cells.push_back(node_cell(frame.node(), true));
    };
    return TrialValues::of(own, selection, 1 + 2 * selection.nodes().size(), cells_of);
  });
}

size_t count_testable_nodes(const TrialValues& values, const Selection& selection,
                            bool cumulative) {
  size_t count = 0;
  for (const NodeId node : selection.nodes().ids()) {
    if (values.is_testable(node_cell(node, cumulative))) ++count;
  }
  return count;
}

}  // namespace profscope
