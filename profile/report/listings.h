// What -list, -weblist and -disasm share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/code/source_listing.h"
#include "profile/report/value_format.h"

namespace profscope {

// The functions that the regular expression matches, the hottest first. It must match some.
Result<std::vector<FunctionCosts>> matching_line_costs(const Selection& selection,
                                                       const Query& query,
                                                       std::string_view expression);

// A line's flat and cumulative values in two columns, with a dot for nothing.
std::string cost_columns(const Cost& cost, const ValueFormat& format);

// The line under a function's name.
std::string cost_summary(const Cost& cost, int64_t total, const ValueFormat& format);

// A row's costs, number and text. An edited line's number has the mark of a diff.
std::string listing_line(const SourceListing::Row& row, const ValueFormat& format);

}  // namespace profscope
