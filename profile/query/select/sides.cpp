#include "profile/query/select/sides.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

// An index, or a time with a unit, which stands for the nearest census.
Result<size_t> parse_census(std::string_view flag, std::string_view text,
                            const std::vector<Census>& censuses) {
  const std::optional<uint64_t> index = parse_uint(text);
  if (index && *index < censuses.size()) return static_cast<size_t>(*index);
  const std::optional<int64_t> time = parse_duration(text);
  if (!time || *time < 0 || is_digit(text.back()) || censuses.empty()) {
    return fail("invalid {} {}: expected a time such as 0.3s, or an index below {}", flag,
                quote(text), censuses.size());
  }
  const auto is_nearer = [&](const Census& a, const Census& b) {
    return std::abs(a.time - *time) < std::abs(b.time - *time);
  };
  return static_cast<size_t>(std::min_element(censuses.begin(), censuses.end(), is_nearer) -
                             censuses.begin());
}

// Among the censuses in the range, by the samples whose label set has this mark.
std::optional<size_t> largest_census(const Selection& selection,
                                     const Table<LabelSetId, uint8_t>& marks, uint8_t mark) {
  const Profile& profile = selection.profile;
  std::vector<int64_t> sizes(profile.censuses.size());
  const auto is_before = [](const Census& census, int64_t time) { return census.time < time; };
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      const int64_t value =
          chunk->row_values(row, profile.sample_types.size())[selection.type_index];
      if (value == 0 || marks[chunk->labels[row]] != mark) continue;
      const auto census = std::lower_bound(profile.censuses.begin(), profile.censuses.end(),
                                           chunk->time(row), is_before);
      if (census == profile.censuses.end()) continue;
      sizes[census - profile.censuses.begin()] += mark == 0 ? value : -value;
    }
  }
  std::optional<size_t> largest;
  for (size_t index = 0; index < sizes.size(); ++index) {
    const Census& census = profile.censuses[index];
    if (census.failed || !selection.range.contains(census.time)) continue;
    if (!largest || sizes[index] > sizes[*largest]) largest = index;
  }
  return largest;
}

}  // namespace

Result<Sides> Sides::create(Selection& selection, const Options& options, bool every_census) {
  const Profile& profile = selection.profile;
  Sides sides;
  sides.width_ = profile.sample_types.size();
  sides.type_index_ = selection.type_index;
  sides.has_labelled_base_ = profile.is_comparison();
  for (const LabelSetId set : profile.label_sets.ids()) {
    sides.labelled_base_.add(sides.has_labelled_base_ && profile.is_base(set));
  }

  TRY_ASSIGN(selection.range, parse_time_range(options.time_range));
  if (!options.time_range.empty() && !profile.has_times()) {
    return fail("time_range: {}", no_times_error().message);
  }
  sides.range_ = selection.range;
  if (selection.type().is_gauge) {
    if (!every_census) TRY(sides.choose_censuses(selection, options));
  } else if (options.compare_range && !selection.range.is_everything()) {
    if (sides.has_labelled_base_) return fail("compare_range: this is a comparison already");
    sides.against_rest_ = true;
  }

  selection.is_comparison =
      sides.has_labelled_base_ || sides.against_rest_ || selection.base_census.has_value();
  sides.swap_ = options.swap && selection.is_comparison;
  if (sides.swap_) std::swap(selection.census, selection.base_census);
  if (options.normalize && selection.is_comparison && (!profile.normalized || sides.one_census_)) {
    sides.factor_ = sides.normalizing_factor(profile);
  }
  sides.is_plain_ =
      !sides.against_rest_ && !sides.one_census_ && !sides.swap_ && sides.factor_ == 1;
  return sides;
}

Status Sides::choose_censuses(Selection& selection, const Options& options) {
  const std::vector<Census>& censuses = selection.profile.censuses;
  if (options.census.empty()) {
    selection.census = largest_census(selection, labelled_base_, 0);
  } else {
    TRY_ASSIGN(selection.census, parse_census("census", options.census, censuses));
  }
  if (!options.base_census.empty()) {
    TRY_ASSIGN(selection.base_census, parse_census("base_census", options.base_census, censuses));
    if (!has_labelled_base_ && selection.base_census == selection.census) {
      return fail("base_census {} is the census that it would be compared with",
                  options.base_census);
    }
  } else if (has_labelled_base_) {
    selection.base_census = largest_census(selection, labelled_base_, 1);
  }
  one_census_ = true;
  if (selection.census) census_time_ = censuses[*selection.census].time;
  if (selection.base_census) base_census_time_ = censuses[*selection.base_census].time;
  return {};
}

std::optional<Sides::Placed> Sides::adjust(Placed placed, int64_t time) const {
  const auto change_side = [&] {
    placed.is_base = !placed.is_base;
    placed.value = -placed.value;
  };
  if (one_census_) {
    if (!has_labelled_base_ && time == base_census_time_) change_side();
    if (time != (placed.is_base ? base_census_time_ : census_time_)) return std::nullopt;
    placed.in_range = true;
  }
  if (against_rest_ && !std::exchange(placed.in_range, true)) change_side();
  if (swap_) change_side();
  // The scaled side adds up to the other, so this cannot overflow.
  if (!placed.is_base && factor_ != 1) scale_exactly(placed.value, factor_);
  return placed;
}

double Sides::normalizing_factor(const Profile& profile) const {
  Sides unscaled = *this;
  unscaled.is_plain_ = false;
  double sums[2] = {0, 0};
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      const std::optional<Placed> placed = unscaled.place(*chunk, row);
      if (placed) sums[placed->is_base ? 1 : 0] += std::abs(static_cast<double>(placed->value));
    }
  }
  return sums[0] == 0 ? 1 : sums[1] / sums[0];
}

}  // namespace profscope
