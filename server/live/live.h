// Profiles over time: -follow, -every and -snapshots.
#pragma once

#include <functional>
#include <span>

#include "profile/base/result.h"
#include "server/load/load.h"
#include "server/load/merge_sources.h"

namespace profscope {

using Publisher = std::function<void(LoadedProfile)>;

// Fails if the request's flags and sources do not go together.
Status check_live_request(const LoadRequest& request);

// Publishes each new version of a -follow or -every source, until the observer cancels.
Status watch_profile(const LoadRequest& request, const LoadObserver& observer,
                     const Publisher& publish);
Status follow_file(const LoadRequest& request, const LoadObserver& observer,
                   const Publisher& publish);
Status load_repeatedly(const LoadRequest& request, const LoadObserver& observer,
                       const Publisher& publish);

// Each source as one census of a series.
Result<MergedSources> merge_snapshots(std::span<const PendingSource> sources, const Flags& flags,
                                      const LoadObserver& observer);

}  // namespace profscope
