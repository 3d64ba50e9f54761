// Which band of a heap chart a stack belongs to.
#pragma once

#include <span>
#include <string_view>

#include "profile/model/profile.h"
#include "profile/query/names/nodes.h"

namespace profscope {

inline constexpr std::string_view kFramelessBand = "(no frames)";

// The stack's leaf, or kNone if it has no frames. With `skips_libraries` it is the innermost frame
// of the user's code, and failing that the root.
NodeId band_node(const NodeTable& table, std::span<const LocationId> stack, bool skips_libraries);

// Every waiting goroutine has the same leaf, in the runtime.
inline bool bands_skip_libraries(const SampleType& type) {
  return type.type.starts_with("goroutine");
}

}  // namespace profscope
