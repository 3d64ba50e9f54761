// Profiles that keep growing: -follow and -every.
#pragma once

#include <functional>

#include "profile/base/result.h"
#include "server/live/live_status.h"
#include "server/load/load.h"

namespace profscope {

using Publisher = std::function<void(LoadedProfile)>;

// Publishes each new version of a -follow or -every source, until the observer cancels.
Status watch_profile(const LoadRequest& request, const LoadObserver& observer,
                     const Publisher& publish, LiveReporter& reporter);
Status follow_file(const LoadRequest& request, const LoadObserver& observer,
                   const Publisher& publish, LiveReporter& reporter);
Status load_repeatedly(const LoadRequest& request, const LoadObserver& observer,
                       const Publisher& publish, LiveReporter& reporter);

}  // namespace profscope
