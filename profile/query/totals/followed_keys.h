// Keys outlive the granularity that they were made at. A line's key then stands for its function,
// and a function's for its lines.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/select/node_keys.h"

namespace profscope {

// For each key, in order: the nodes that have it, or else those that share a frame with the node
// that has it at another granularity.
Result<std::vector<std::vector<NodeId>>> follow_keys(const Query& query, const Selection& selection,
                                                     std::span<const std::string_view> keys);

// The heaviest of those for one key, and any other node with its name.
Result<NodeMarks> follow_key(const Query& query, const Selection& selection, std::string_view key);

}  // namespace profscope
