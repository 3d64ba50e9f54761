#include "profile/query/totals/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>

#include "profile/model/units.h"
#include "profile/query/totals/node_totals.h"
#include "profile/query/totals/trial_values.h"

namespace profscope {
namespace {

// Zeros if it is not known. Two heap snapshots share most of their samples, so this model of noise
// is not for them.
Result<BySide<double>> value_of_one_tick(const Query& query, const Selection& selection) {
  const Profile& profile = selection.profile;
  const SampleType& type = selection.type();
  if (selection.mean || type.is_gauge) return BySide<double>();
  if (counts_samples(type)) return BySide<double>{1, 1};
  if (!unit_ratio(type.unit, "nanoseconds")) return BySide<double>();

  const auto& types = profile.sample_types;
  const auto count_type = std::find_if(types.begin(), types.end(), counts_samples);
  if (count_type == types.end()) {
    const std::optional<double> ratio = unit_ratio(profile.period_type.unit, type.unit);
    if (!ratio || profile.period <= 1 || type.decimals != 0) return BySide<double>();
    const double period = static_cast<double>(profile.period) * *ratio;
    return BySide<double>{period, period};
  }
  Query counting = query;
  counting.options.sample_index = std::to_string(count_type - types.begin());
  counting.environment.warn = [](const std::string&) {};  // the selection has warned already
  TRY_ASSIGN(const Selection counts, select_samples(counting, {.nodes = false}));
  BySide<double> ticks;  // the sides may have been sampled at different rates
  for (const Side side : kSides) {
    const int64_t count = counts.totals.magnitudes[side];
    if (count == 0) continue;
    ticks[side] =
        static_cast<double>(selection.totals.magnitudes[side]) / static_cast<double>(count);
  }
  if (ticks.after == 0) ticks.after = ticks.before;
  if (ticks.before == 0) ticks.before = ticks.after;
  return ticks;
}

void sort_by_change(Comparison& comparison) {
  const auto key = [&](const ComparisonRow& row) {
    const Change& other = comparison.by_cum ? row.flat : row.cum;
    return std::tuple(comparison.runs && row.is_noise,
                      -std::abs(comparison.sorted_column(row).amount()), -std::abs(other.amount()),
                      std::string_view(row.label), row.node);
  };
  std::sort(comparison.rows.begin(), comparison.rows.end(),
            [&](const ComparisonRow& a, const ComparisonRow& b) { return key(a) < key(b); });
}

Change change_of(const SideWeights& weights) {
  return {weights.before.value(), weights.after.value()};
}

Change change_of(const BySide<Moments>& sides) {
  return {std::llround(sides.before.mean), std::llround(sides.after.mean)};
}

TotalComparison total_of_trials(const Query& query, const Selection& selection,
                                const TrialValues& values) {
  const BySide<Moments> sides = values.moments(CellId::kTotal);
  const bool per_operation = !selection.mean && is_per_operation(query.profile, selection.type());
  return {change_of(sides), RunStatistics{sides, MeanTest().compare(sides), per_operation}};
}

Status add_rows_of_sums(const Query& query, const Selection& selection, Comparison& comparison) {
  TRY_ASSIGN(const Shared<NodeTotals> totals, node_totals(query, selection));
  TRY_ASSIGN(const SamplingNoise noise, SamplingNoise::of(query, selection));
  comparison.knows_noise = noise.is_known();
  const auto is_noise = [&](const SideWeights& weights) {
    return noise.explains({weights.after.sum, weights.before.sum});
  };
  for (const NodeId node : totals->ids()) {
    const SideTotals& total = (*totals)[node];
    comparison.rows.push_back(
        {.node = node,
         .flat = change_of(selection.normalization(total.flat)),
         .cum = change_of(selection.normalization(total.cum)),
         .is_noise = is_noise(comparison.by_cum ? total.cum : total.flat),
         .other_is_noise = is_noise(comparison.by_cum ? total.flat : total.cum)});
  }
  return {};
}

Status add_rows_of_trials(const Query& query, const Selection& selection, Comparison& comparison) {
  TRY_ASSIGN(const Shared<TrialValues> values, node_trial_values(query, selection));
  static_cast<TotalComparison&>(comparison) = total_of_trials(query, selection, *values);
  comparison.knows_noise = true;
  const bool by_cum = comparison.by_cum;
  MeanTest sorted_test(count_testable_nodes(*values, selection, by_cum));
  MeanTest other_test(count_testable_nodes(*values, selection, !by_cum));
  for (const NodeId node : selection.nodes().ids()) {
    const BySide<Moments> sorted = values->moments(node_cell(node, by_cum));
    const BySide<Moments> other = values->moments(node_cell(node, !by_cum));
    const Estimate estimate = sorted_test.compare(sorted);
    comparison.rows.push_back({.node = node,
                               .flat = change_of(by_cum ? other : sorted),
                               .cum = change_of(by_cum ? sorted : other),
                               .is_noise = !estimate.is_significant(),
                               .other_is_noise = !other_test.compare(other).is_significant(),
                               .estimate = estimate});
  }
  return {};
}

Result<Comparison> make_comparison(const Query& query, const Selection& selection) {
  Comparison comparison;
  TRY_ASSIGN(comparison.total, compare_totals(selection));
  comparison.by_cum = query.options.sort == "cum";
  TRY(query.profile.has_trials() ? add_rows_of_trials(query, selection, comparison)
                                 : add_rows_of_sums(query, selection, comparison));
  const bool is_memory = measures_memory(selection.type());
  std::erase_if(comparison.rows, [&](const ComparisonRow& row) {
    const bool is_unchanged = row.flat.amount() == 0 && row.cum.amount() == 0;
    return is_unchanged && (is_memory || (row.flat.after == 0 && row.cum.after == 0));
  });
  for (ComparisonRow& row : comparison.rows) row.label = selection.nodes()[row.node].label();
  sort_by_change(comparison);
  return comparison;
}

}  // namespace

Result<BySide<double>> count_samples(Query query) {
  const std::vector<SampleType>& types = query.profile.sample_types;
  TRY_ASSIGN(const size_t index, find_sample_type(query.profile, query.options.sample_index));
  if (measures_memory(types[index])) return BySide<double>();
  if (const auto count = std::find_if(types.begin(), types.end(), counts_samples);
      count != types.end()) {
    query.options.sample_index = std::to_string(count - types.begin());
  }
  query.options.mean = false;
  query.environment.warn = [](const std::string&) {};
  TRY_ASSIGN(const Selection selection,
             select_samples(query, {.nodes = false, .run_means = false}));
  TRY_ASSIGN(BySide<double> counts, value_of_one_tick(query, selection));
  for (const Side side : kSides) {
    const auto value = static_cast<double>(selection.totals.magnitudes[side]);
    if (counts[side] > 0) counts[side] = value / counts[side];
  }
  return counts;
}

bool measures_memory(const SampleType& type) {
  return type.is_gauge || unit_ratio(type.unit, "bytes") || type.type.ends_with("objects");
}

Result<SamplingNoise> SamplingNoise::of(const Query& query, const Selection& selection) {
  SamplingNoise noise;
  TRY_ASSIGN(noise.tick_, value_of_one_tick(query, selection));
  noise.factor_ = selection.normalization.factor;
  return noise;
}

// If nothing changed, chance alone deals the n ticks of both sides out between them. The difference
// of the values then has a variance of n times the product of what a tick weighs on each side,
// whichever side comes first. Noise is within two standard deviations. Unequal weights skew the
// difference when ticks are few, so the limit grows by their gap, and one tick is never a change.
bool SamplingNoise::explains(const BySide<int64_t>& values) const {
  if (!is_known()) return false;
  const auto after = static_cast<double>(values.after);
  const auto before = static_cast<double>(values.before);
  const double ticks = std::abs(after) / tick_.after + std::abs(before) / tick_.before;
  const double scaled_tick = tick_.after * factor_;
  return std::abs(after * factor_ - before) <=
         2 * std::sqrt(ticks * scaled_tick * tick_.before) + std::abs(scaled_tick - tick_.before);
}

double Change::percent() const {
  if (amount() == 0) return 0;
  const auto difference = static_cast<double>(amount());
  if (before == 0) return std::copysign(std::numeric_limits<double>::infinity(), difference);
  return 100 * difference / std::abs(static_cast<double>(before));
}

Result<Change> compare_totals(const Selection& selection) {
  if (!selection.is_comparison) {
    return fail("there is nothing to compare with: name a baseline with -diff_base");
  }
  return change_of(selection.totals.filtered);
}

Result<Shared<TotalComparison>> estimate_total(const Query& query, const Selection& selection) {
  const auto make = [&](const Query& own) -> Result<TotalComparison> {
    TRY_ASSIGN(const Change total, compare_totals(selection));
    if (!own.profile.has_trials()) return TotalComparison{total};
    TRY_ASSIGN(const TrialValues values, TrialValues::of(own, selection));
    return total_of_trials(own, selection, values);
  };
  return cached<TotalComparison>(query, CacheKey("total comparison", selection.key), make);
}

size_t Comparison::bytes() const {
  size_t sum = rows.size() * sizeof(ComparisonRow);
  for (const ComparisonRow& row : rows) sum += row.label.size();
  return sum;
}

Result<Shared<Comparison>> compare_nodes(const Query& query, const Selection& selection) {
  return cached<Comparison>(query, CacheKey("comparison", selection.key, query.options.sort),
                            [&](const Query& own) { return make_comparison(own, selection); });
}

}  // namespace profscope
