#include "profile/query/select/sides.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/options/query_cache.h"

namespace profscope {
namespace {

// An index, or a time with a unit, which stands for the nearest census.
Result<size_t> parse_census(std::string_view flag, std::string_view text,
                            const std::vector<Census>& censuses) {
  const std::optional<uint64_t> index = parse_uint(text);
  if (index && *index < censuses.size()) return static_cast<size_t>(*index);
  const std::optional<int64_t> time = parse_duration(text);
  if (!time || *time < 0 || is_digit(text.back()) || censuses.empty()) {
    return fail("invalid {} {}: expected a time such as 0.3s, latest, or an index below {}", flag,
                quote(text), censuses.size());
  }
  const auto is_nearer = [&](const Census& a, const Census& b) {
    return std::abs(a.time - *time) < std::abs(b.time - *time);
  };
  return static_cast<size_t>(std::min_element(censuses.begin(), censuses.end(), is_nearer) -
                             censuses.begin());
}

using CensusSizes = Table<uint32_t, BySide<int64_t>>;

CensusSizes measure_censuses(const Profile& profile, size_t type) {
  const std::vector<Census>& censuses = profile.censuses;
  CensusSizes sizes(censuses.size());
  const auto is_before = [](const Census& census, int64_t time) { return census.time < time; };
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      const int64_t value = chunk->values[type][row];
      if (value == 0) continue;
      const auto census =
          std::lower_bound(censuses.begin(), censuses.end(), chunk->times[row], is_before);
      if (census == censuses.end()) continue;
      sizes[id_at<uint32_t>(census - censuses.begin())][profile.side_of(chunk->runs[row])] += value;
    }
  }
  return sizes;
}

// Among the censuses in the range.
Result<std::optional<size_t>> largest_census(const Query& query, size_t type, TimeRange range,
                                             Side side) {
  TRY_ASSIGN(const auto sizes, cached<CensusSizes>(query, CacheKey("censuses", type), [&](auto&) {
               return measure_censuses(query.profile, type);
             }));
  std::optional<uint32_t> largest;
  for (const uint32_t index : sizes->ids()) {
    const Census& census = query.profile.censuses[index];
    if (census.failed || !range.contains(census.time)) continue;
    if (!largest || (*sizes)[index][side] > (*sizes)[*largest][side]) largest = index;
  }
  return std::optional<size_t>(largest);
}

// Nothing if none is named, or if -window has dropped it: the nearest would then be another.
Result<std::optional<size_t>> named_census(const Query& query, std::string_view flag,
                                           std::string_view text, TimeRange range) {
  const std::vector<Census>& censuses = query.profile.censuses;
  std::optional<size_t> found;
  if (text.empty()) return found;
  if (text == "latest") {
    for (size_t index = 0; index < censuses.size(); ++index) {
      if (!censuses[index].failed && range.contains(censuses[index].time)) found = index;
    }
    return found;
  }
  TRY_ASSIGN(found, parse_census(flag, text, censuses));
  if (is_digit(text.back()) || parse_duration(text) >= query.profile.start_time) return found;
  query.environment.warn(fmt::format("{} {} is ignored: -window has dropped it", flag, text));
  return std::optional<size_t>();
}

Status slice_censuses(const Query& query, size_t type, Sides& sides) {
  const Options& options = query.options;
  const std::vector<Census>& censuses = query.profile.censuses;
  const bool has_two_sides = query.profile.is_comparison();
  TRY_ASSIGN(sides.census, named_census(query, "census", options.census, sides.range));
  TRY_ASSIGN(sides.base_census,
             named_census(query, "base_census", options.base_census, sides.range));
  if (!sides.census) {
    TRY_ASSIGN(sides.census, largest_census(query, type, sides.range, Side::kAfter));
  }
  if (sides.base_census) {
    if (!has_two_sides && sides.base_census == sides.census) {
      return fail("base_census {} is the census that it would be compared with",
                  options.base_census);
    }
  } else if (has_two_sides) {
    TRY_ASSIGN(sides.base_census, largest_census(query, type, sides.range, Side::kBefore));
  }
  const auto add = [&](std::optional<size_t> census, Side recorded, Side side) {
    if (!census) return;
    const int64_t time = censuses[*census].time;
    sides.whole.push_back({recorded, {time, time == INT64_MAX ? time : time + 1}, side});
  };
  add(sides.census, Side::kAfter, Side::kAfter);
  add(sides.base_census, has_two_sides ? Side::kBefore : Side::kAfter, Side::kBefore);
  sides.in_range = sides.whole;
  sides.is_comparison = has_two_sides || sides.base_census;
  return {};
}

Status slice_range_and_rest(const Profile& profile, Sides& sides) {
  if (profile.is_comparison()) return fail("compare_range: this is a comparison already");
  sides.whole = {{Side::kAfter, {.end = sides.range.start}, Side::kBefore},
                 {Side::kAfter, sides.range, Side::kAfter},
                 {Side::kAfter, {.start = sides.range.end}, Side::kBefore}};
  sides.in_range = sides.whole;
  sides.is_comparison = true;
  return {};
}

void slice_recorded_sides(const Profile& profile, Sides& sides) {
  sides.is_comparison = profile.is_comparison();
  for (const Side side : kSides) {
    if (side == Side::kBefore && !sides.is_comparison) continue;
    sides.whole.push_back({side, {}, side});
    sides.in_range.push_back({side, sides.range, side});
  }
}

void swap_sides(Sides& sides) {
  std::swap(sides.census, sides.base_census);
  for (std::vector<Slice>* slices : {&sides.whole, &sides.in_range}) {
    for (Slice& slice : *slices) {
      slice.side = slice.side == Side::kAfter ? Side::kBefore : Side::kAfter;
    }
  }
}

}  // namespace

Result<Sides> choose_sides(const Query& query, size_t type_index, bool every_census) {
  const Profile& profile = query.profile;
  const Options& options = query.options;
  Sides sides;
  TRY_ASSIGN(sides.range, parse_time_range(options.time_range));
  if (!options.time_range.empty() && !profile.has_times()) {
    return fail("time_range: {}", no_times_error().message);
  }
  const bool is_gauge = profile.sample_types[type_index].is_gauge;
  if (is_gauge && !every_census) {
    TRY(slice_censuses(query, type_index, sides));
  } else if (!is_gauge && options.compare_range && !sides.range.is_everything()) {
    TRY(slice_range_and_rest(profile, sides));
  } else {
    slice_recorded_sides(profile, sides);
  }
  if (options.swap && sides.is_comparison) swap_sides(sides);
  return sides;
}

}  // namespace profscope
