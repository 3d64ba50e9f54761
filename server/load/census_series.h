// Whole profiles, each as one census of a series.
#pragma once

#include <cstdint>

#include "profile/base/result.h"
#include "profile/model/builder.h"

namespace profscope {

// The first snapshot decides the header and the sample types. They all become gauges: a running
// total such as alloc_space must not be summed over snapshots either. A failure adds nothing.
Status add_snapshot(ProfileBuilder& series, const Profile& snapshot, int64_t time);

}  // namespace profscope
