// Finds a call path again after the options have added, removed or renamed its frames.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/flame/paths.h"

namespace profscope {

// The start of the unread path that passes through most of `keys` in order, up to the last of
// those. Among equals it is one with nothing between them, and then the widest. A key that stands
// for no node is passed over.
Result<std::vector<NodeId>> nearest_path(const Query& query, const Selection& selection,
                                         const Paths& paths,
                                         std::span<const std::string_view> keys);

}  // namespace profscope
