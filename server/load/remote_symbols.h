// Names from the `symbol` or `symbolz` endpoint of the server that a profile came from.
#pragma once

#include <span>

#include "server/load/load.h"
#include "server/load/mappings.h"

namespace profscope {

// A server that fails leaves a note in the profile.
void symbolize_remotely(Profile& profile, std::span<const RemoteMapping> servers, bool force,
                        const Flags& flags, const LoadObserver& observer);

}  // namespace profscope
