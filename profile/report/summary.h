// What -summary and its view share.
#pragma once

#include <string>

#include "profile/query/summary/summary.h"

namespace profscope {

// Of a comparison: the verdict of -max_increase, or else whether the total really changed.
std::string describe_outcome(const Summary& summary);

}  // namespace profscope
