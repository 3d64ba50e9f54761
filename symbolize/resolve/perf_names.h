// `perf script` text has no build IDs, so only the names that perf gave can tell a rebuilt binary.
#pragma once

#include <span>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "symbolize/resolve/locate.h"

namespace profscope {

// Fails if the binary has the functions of many of these locations at other addresses.
Status check_perf_names(const Profile& profile, MappingId mapping,
                        std::span<const LocationId> locations, const LocatedBinary& binary);

}  // namespace profscope
