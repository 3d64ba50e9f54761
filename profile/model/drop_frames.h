// The frames that a profile itself says are of no interest.
#pragma once

#include <string_view>

#include "profile/base/pattern.h"
#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Applies `drop_frames` and `keep_frames`: a matching frame goes, with all that it called.
Status drop_uninteresting_frames(Profile& profile, PatternCompiler compile);

// A function's name up to its argument list: what `drop_frames` and `prune_from` match.
std::string_view name_without_arguments(std::string_view name);

}  // namespace profscope
