#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

// The samples that the query selects, as gzipped profile.proto.
Result<std::string> encode_selection(const Query& query);

}  // namespace profscope
