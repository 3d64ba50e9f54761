// What -max_increase makes of a comparison.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/base/result.h"
#include "profile/query/totals/comparison.h"

namespace profscope {

struct Verdict {
  enum class Kind : uint8_t { kPass, kFail, kInconclusive };
  static constexpr size_t kMostMoreRuns = 1000;

  Kind kind = Kind::kPass;
  double limit = 0;  // in percent
  // If inconclusive: how many more runs a side would decide, should they be like those so far.
  // Nothing if that is unknown, or more than kMostMoreRuns.
  std::optional<size_t> more_runs{};

  std::string_view name() const;
};

// The percentage of -max_increase, with or without its sign.
Result<double> parse_max_increase(std::string_view text);

// Nothing without -max_increase. Fails if the filters keep no sample: such a gate guards nothing.
Result<std::optional<Verdict>> judge_growth(const Query& query, const Selection& selection,
                                            const TotalComparison& comparison);

}  // namespace profscope
