// Profiles that grow: -follow, -every and -snapshots.
#pragma once

#include <functional>

#include "profile/base/result.h"
#include "server/load/load.h"

namespace profscope {

// Publishes each new version of a -follow or -every source, until the observer cancels.
Status watch_profile(const LoadRequest& request, const LoadObserver& observer,
                     const std::function<void(LoadedProfile)>& publish);

// Each source as one census of a series. load_profile calls this for -snapshots.
Result<LoadedProfile> load_snapshots(const LoadRequest& request, const LoadObserver& observer);

}  // namespace profscope
