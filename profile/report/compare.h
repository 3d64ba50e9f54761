// The check behind -max_increase.
#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/totals/verdict.h"

namespace profscope {

// Why the exit status is 3; empty if it is not. Warns of what the verdict cannot show.
Result<std::string> check_max_increase(const Query& query);

}  // namespace profscope
