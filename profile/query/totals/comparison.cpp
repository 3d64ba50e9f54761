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

namespace profscope {
namespace {

bool counts_samples(const SampleType& type) {
  return (type.type == "samples" || type.type == "sample") && type.decimals == 0 &&
         (type.unit == "count" || type.unit == "samples");
}

// How much of the selected value one tick of the profiler's clock stands for, if that is known.
// Two heap snapshots share most of their samples, so this model of noise is not for them.
std::optional<double> value_of_one_tick(const Selection& selection) {
  const Profile& profile = selection.profile;
  const SampleType& type = selection.type();
  if (selection.mean || type.is_gauge) return std::nullopt;
  if (counts_samples(type)) return 1;
  if (!unit_ratio(type.unit, "nanoseconds")) return std::nullopt;

  const auto& types = profile.sample_types;
  const auto count_type = std::find_if(types.begin(), types.end(), counts_samples);
  if (count_type == types.end()) {
    const std::optional<double> ratio = unit_ratio(profile.period_type.unit, type.unit);
    if (!ratio || profile.period <= 1 || type.decimals != 0) return std::nullopt;
    return static_cast<double>(profile.period) * *ratio;
  }
  const auto count_index = static_cast<size_t>(count_type - types.begin());
  int64_t ticks = 0;
  int64_t value = 0;
  for (const SelectedPart& part : selection.parts) {
    for (const SelectedSample& sample : part.samples) {
      ticks += std::abs(part.chunk->row_values(sample.row, types.size())[count_index]);
      value += std::abs(sample.value);
    }
  }
  if (ticks == 0) return std::nullopt;
  return static_cast<double>(value) / static_cast<double>(ticks);
}

void sort_by_change(Comparison& comparison) {
  const auto key = [&](const ComparisonRow& row) {
    const Change& other = comparison.by_cum ? row.flat : row.cum;
    return std::tuple(-std::abs(comparison.sorted_column(row).amount()), -std::abs(other.amount()),
                      std::string_view(row.label), row.node);
  };
  std::sort(comparison.rows.begin(), comparison.rows.end(),
            [&](const ComparisonRow& a, const ComparisonRow& b) { return key(a) < key(b); });
}

}  // namespace

bool measures_memory(const SampleType& type) {
  return type.is_gauge || unit_ratio(type.unit, "bytes") || type.type.ends_with("objects");
}

SamplingNoise::SamplingNoise(const Selection& selection)
    : tick_(value_of_one_tick(selection).value_or(0)) {}

// A count of n ticks varies by sqrt(n), so the difference of two varies by sqrt(n1 + n2). Within
// twice that, chance alone explains it.
bool SamplingNoise::explains(const Change& change) const {
  if (!is_known()) return false;
  const double ticks =
      static_cast<double>(std::abs(change.before) + std::abs(change.after)) / tick_;
  return static_cast<double>(std::abs(change.amount())) <= 2 * std::sqrt(ticks) * tick_;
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
  Weight before{selection.totals.before, 0};
  Weight after{selection.totals.after, 0};
  if (selection.mean) {
    for (const SelectedPart& part : selection.parts) {
      for (const SelectedSample& sample : part.samples) {
        (sample.is_base ? before : after).divisor += std::abs(selection.divisor(part, sample));
      }
    }
  }
  return Change{before.value(), after.value()};
}

Result<Comparison> compare_nodes(const Query& query, const Selection& selection) {
  Comparison comparison;
  TRY_ASSIGN(comparison.total, compare_totals(selection));
  const auto before = node_totals(selection, *query.environment.executor, Side::kBefore);
  const auto after = node_totals(selection, *query.environment.executor, Side::kAfter);
  if (query.environment.cancelled()) return cancelled_error();

  const SamplingNoise noise(selection);
  const bool is_memory = measures_memory(selection.type());
  comparison.by_cum = query.options.sort == "cum";
  comparison.knows_noise = noise.is_known();
  for (const NodeId node : before.ids()) {
    const Change flat{before[node].flat.value(), after[node].flat.value()};
    const Change cum{before[node].cum.value(), after[node].cum.value()};
    const bool is_unchanged = flat.amount() == 0 && cum.amount() == 0;
    if (is_unchanged && (is_memory || (flat.after == 0 && cum.after == 0))) continue;
    const bool is_noise = noise.explains(comparison.by_cum ? cum : flat);
    comparison.rows.push_back({node, selection.nodes()[node].label(), flat, cum, is_noise});
  }
  sort_by_change(comparison);
  return comparison;
}

}  // namespace profscope
