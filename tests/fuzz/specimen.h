// What the targets use where the input gives no profile, or no code.
#pragma once

#include "profile/model/profile.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// Small, with something for every view to show.
const Profile& specimen_profile();

// Has the same few lines for every path, and a short routine around every address.
CodeProvider& specimen_code();

}  // namespace profscope
