#include "profile/model/subtract.h"

#include <utility>
#include <vector>

#include "profile/model/base_label.h"
#include "profile/model/edit.h"
#include "profile/model/merge_header.h"

namespace profscope {
namespace {

BySide<double> side_totals(const Profile& profile, size_t type) {
  BySide<int64_t> totals;
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      totals[profile.side_of(chunk->runs[row])] += chunk->values[type][row];
    }
  }
  return {static_cast<double>(totals.after), static_cast<double>(totals.before)};
}

double net_total(const Profile& profile, const ColumnSource& column) {
  const BySide<double> totals = side_totals(profile, column.index);
  return (totals.after - totals.before) * column.factor;
}

// The total of a gauge means nothing; a query normalizes the two censuses that it compares.
double normalizing_factor(const SampleType& type, const BySide<double>& totals) {
  if (type.is_gauge) return 1;
  return totals.after == 0 ? 0 : totals.before / totals.after;
}

Result<Profile> merge_two(Profile first, Profile second, EqualSamples equal) {
  ProfileMerger merger(equal);
  TRY(merger.add(std::exchange(first, {})));
  TRY(merger.add(std::exchange(second, {})));
  Profile merged = std::move(merger).finish();
  TRY(check_sums(merged));
  return merged;
}

}  // namespace

Status normalize_samples(Profile& profile, const Profile& base) {
  TRY_ASSIGN(const CommonTypes common, common_types(profile.sample_types, base.sample_types));
  std::vector<double> factors(profile.sample_types.size(), 1);
  for (size_t type = 0; type < common.types.size(); ++type) {
    factors[common.first[type].index] = normalizing_factor(
        common.types[type],
        {net_total(profile, common.first[type]), net_total(base, common.second[type])});
  }
  profile.normalized = true;
  return scale_values(profile, factors);
}

Result<Profile> subtract(Profile profile, Profile base) {
  TRY(check_sums(profile));
  TRY(check_sums(base));
  if (!profile.censuses.empty() || !base.censuses.empty()) {
    return fail("-base cannot subtract a series of censuses; use -diff_base");
  }
  negate_values(base);
  return merge_two(std::move(profile), std::move(base), EqualSamples::kSum);
}

Result<Profile> pair_up(Profile after, Profile before, EqualSamples equal) {
  TRY(check_sums(after));
  TRY(check_sums(before));
  join_sides(before);
  if (const StringId key = before.strings.find(kBaseLabelKey); key != kNone<StringId>) {
    edit_label_sets(before, [&](std::vector<Label>& labels) {
      std::erase_if(labels, [&](const Label& label) { return label.key == key; });
    });
  }
  for (Run& run : before.runs) run.side = Side::kBefore;
  before.before_duration_nanos = before.duration_nanos;
  TRY_ASSIGN(Profile comparison, merge_two(std::move(after), std::move(before), equal));
  // It is a comparison even if nothing was sampled before.
  if (!comparison.is_comparison()) comparison.runs.add({"", Side::kBefore});
  return comparison;
}

Result<Profile> normalize_each_sample(Profile comparison) {
  std::vector<double> factors;
  for (const SampleType& type : comparison.sample_types) {
    factors.push_back(normalizing_factor(type, side_totals(comparison, factors.size())));
  }
  TRY(scale_values(comparison, factors, Side::kAfter));
  TRY(check_sums(comparison));
  TRY_ASSIGN(Profile rounded, compact(comparison));
  if (!rounded.is_comparison()) rounded.runs.add({"", Side::kBefore});
  rounded.normalized = true;
  return rounded;
}

}  // namespace profscope
