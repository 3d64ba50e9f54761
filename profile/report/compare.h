// The check behind -max_increase.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

// The percentage of -max_increase, with or without its sign.
Result<double> parse_max_increase(std::string_view text);

// A Report::failed_check: empty unless the filtered total grew by more than -max_increase.
// compare_report makes this check itself.
Result<std::string> check_max_increase(const Query& query);

}  // namespace profscope
