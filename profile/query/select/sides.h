// Which instants count, and on which side of a comparison.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/options/time_range.h"

namespace profscope {

// The samples that were recorded on one side during a stretch of time, and the side they count on.
struct Slice {
  Side recorded = Side::kAfter;
  TimeRange times;
  Side side = Side::kAfter;
};

// A comparison's sides are two profiles, two censuses, or a time range and the rest. Slices, which
// never overlap, describe them all.
struct Sides {
  std::vector<Slice> whole;     // what percentages and normalizing go by
  std::vector<Slice> in_range;  // the part of that which the time range keeps
  TimeRange range;
  std::optional<size_t> census;       // for a gauge: the one in use, in Profile::censuses
  std::optional<size_t> base_census;  // the one that it is compared with
  bool is_comparison = false;
};

// With `every_census`, a gauge is not narrowed to one.
Result<Sides> choose_sides(const Query& query, size_t type_index, bool every_census);

}  // namespace profscope
