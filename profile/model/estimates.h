// How a profile says that its stacks were not recorded, but estimated from a call graph.
#pragma once

#include <algorithm>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

// A comment, so that it stays with the samples in a merge, a saved page and profile.proto.
inline constexpr std::string_view kEstimatedStacks =
    "Stacks are estimated from single calls. Flat values are exact; so are cum and edges, "
    "unfiltered and outside recursion.";

inline bool has_estimated_stacks(const Profile& profile) {
  const auto& comments = profile.comments;
  return std::find(comments.begin(), comments.end(), kEstimatedStacks) != comments.end();
}

}  // namespace profscope
