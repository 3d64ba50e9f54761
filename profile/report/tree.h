#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/query/select/node_keys.h"

namespace profscope {

// The text of -peek, for the chosen nodes.
Result<std::string> peek_text(const Query& query, const LabelPredicate& is_chosen);

}  // namespace profscope
