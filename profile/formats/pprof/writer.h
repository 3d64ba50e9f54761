#pragma once

#include <string>

#include "profile/model/profile.h"

namespace profscope {

// profile.proto, not yet compressed. Times become the label that they were read from, or `time`.
std::string encode_pprof(Profile profile);

}  // namespace profscope
