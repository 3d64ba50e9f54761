// What each region of a profile recorded under GDB cost.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

// Of the inclusive wall time of single hits, in nanoseconds.
struct RegionSpread {
  int64_t min = 0;
  int64_t median = 0;
  int64_t max = 0;
};

struct RegionTotals {
  std::string name;
  int64_t hits = 0;
  std::optional<RegionSpread> spread;  // none for a location that was only counted
  std::vector<int64_t> self;           // one for each sample type
  std::vector<int64_t> total;          // with the regions inside it; recursion counts once
  std::map<std::string, int64_t> marks;
  // Sampled time by the function that was running, largest first.
  std::vector<std::pair<std::string, int64_t>> sampled;
};

// By falling inclusive wall time.
Result<std::vector<RegionTotals>> region_totals(const Query& query);

}  // namespace profscope
