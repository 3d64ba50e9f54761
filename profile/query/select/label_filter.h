// tagfocus, tagignore, tagshow, taghide and span. Each is decided once for each label set.
#pragma once

#include <cstdint>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/query.h"

namespace profscope {

// Whether an option could look at the label that the profile's times were read from.
bool mentions_time_label(const Profile& profile, const Options& options);

// 1 for each label set whose samples stay.
Result<Table<LabelSetId, uint8_t>> select_label_sets(const Profile& profile, const Query& query);

// What is left of each label set. Adds the narrowed sets to the profile.
Result<Table<LabelSetId, LabelSetId>> narrow_label_sets(Profile& profile, const Query& query);

}  // namespace profscope
