#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/options.h"

namespace profscope {

// What the profile is, and how to get help.
Result<std::string> shell_greeting(const Profile& profile, const Options& options);

}  // namespace profscope
