// Profiles as -runs loads them.
#pragma once

#include <string>
#include <vector>

#include "tests/unit/reports/report_text.h"

namespace profscope {

// The runs are named 1, 2, and so on.
inline Profile as_trials(std::vector<Profile> runs, double operations = 0) {
  ProfileMerger merger;
  for (size_t at = 0; at < runs.size(); ++at) {
    runs[at].runs[RunId::kFirst] = {std::to_string(at + 1), Side::kAfter, true, operations};
    must(merger.add(runs[at]));
  }
  return std::move(merger).finish();
}

}  // namespace profscope
