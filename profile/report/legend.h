// The lines above a report: what the profile is, how it was filtered and what was trimmed.
#pragma once

#include <cstdint>
#include <string>

#include "profile/query/options/options.h"
#include "profile/query/select/selection.h"
#include "profile/report/value_format.h"

namespace profscope {

// Without its folder; empty if the profile does not say.
std::string_view main_binary_name(const Profile& profile);

// These return whole lines, or nothing.

// File, Build ID, comments, Type, Doc, Time and Duration.
std::string profile_legend(const Selection& selection, const ValueFormat& format);
// Which census a gauge is read at.
std::string census_legend(const Selection& selection);
std::string filter_legend(const Options& options);

// Nanoseconds since the epoch in the local time zone, by the format of strftime.
std::string format_local_time(int64_t nanos, const char* format);

}  // namespace profscope
