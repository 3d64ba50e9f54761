// How the fields outside the tables combine when profiles merge.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Where a merged sample type comes from in one of the inputs.
struct ColumnSource {
  size_t index = 0;
  double factor = 1;
};

struct CommonTypes {
  std::vector<SampleType> types;  // in the order of the first input, each in its finer unit
  std::vector<ColumnSource> first;
  std::vector<ColumnSource> second;
};

Result<CommonTypes> common_types(std::span<const SampleType> first,
                                 std::span<const SampleType> second);

// All but the sample types and the time label. `merged` starts as an empty profile.
Status merge_header(Profile& merged, const Profile& added, bool is_first);

}  // namespace profscope
