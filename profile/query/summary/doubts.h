// How far a recording can be trusted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

struct Doubt {
  std::string_view id;  // for the API
  std::string problem;
  std::string_view remedy{};
  std::string_view command{};  // that would record it better, where the profiler is known
};

// `samples` are those that the selection has, or zeros if that is not known. The reader's notes,
// such as that of lost samples, are among the doubts.
Result<std::vector<Doubt>> find_doubts(const Query& query, const Selection& selection,
                                       const BySide<double>& samples);

}  // namespace profscope
