// What makes the profile of a perf.data and that of its `perf script` text alike.
#pragma once

#include <cstddef>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

inline constexpr std::string_view kPerfKernelName = "[kernel.kallsyms]";

// Each event is a column of every sample, so their number must be bounded.
Status check_perf_event_count(size_t count);

// The sample type that adds up the periods of an event.
SampleType perf_sample_type(std::string_view event);

// Marks the profile as perf's, makes its first event the default, and makes the first mapping that
// of the program that was seen most, rather than of the kernel or a library.
void finish_perf_profile(Profile& profile);

}  // namespace profscope
