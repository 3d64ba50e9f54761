// The profile of -demo.
#pragma once

#include <string_view>

#include "profile/base/result.h"
#include "server/load/read_source.h"

namespace profscope {

// What stands for it among the sources.
inline constexpr std::string_view kDemoSource = "(demo)";

Result<SourceProfile> read_demo();

}  // namespace profscope
