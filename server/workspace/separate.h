// Sources that are several profiles, and not the parts of one: a service's CPU, heap and mutex
// profiles, or a page that was saved with several. A server opens each alone.
#pragma once

#include <vector>

#include "profile/base/result.h"
#include "server/load/load.h"

namespace profscope {

// Both give a request for each profile, or none if the sources belong together.

// Before anything is fetched: by the names in /debug/pprof/NAME addresses.
std::vector<LoadRequest> separate_by_address(const LoadRequest& request);

// After a load has ended in `failure`. It reads the files again.
Result<std::vector<LoadRequest>> separate_by_content(const LoadRequest& request,
                                                     const Error& failure,
                                                     const LoadObserver& observer);

}  // namespace profscope
