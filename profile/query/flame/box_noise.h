// Which boxes of a comparison's flame graph changed by no more than chance would have them.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/query/flame/flame.h"

namespace profscope {

// 1 or 0 for each box. Under -runs a box takes the test that a function does.
Result<std::vector<uint8_t>> find_noisy_boxes(const Query& query, const FlameRequest& request,
                                              const Flame& flame);

}  // namespace profscope
