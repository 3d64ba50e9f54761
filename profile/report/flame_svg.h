#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/query/flame/flame.h"
#include "profile/query/options/query.h"

namespace profscope {

// A flame graph as a standalone picture. It has tooltips, and no script.
Result<std::string> write_flame_svg(const Query& query, const FlameRequest& request);

}  // namespace profscope
