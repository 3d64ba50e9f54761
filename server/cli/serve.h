#pragma once

#include "profile/base/result.h"
#include "server/flags.h"

namespace profscope {

// Listens, loads the sources in the background, and serves until SIGINT or SIGTERM. Fails if it
// cannot listen, or if the sources of the command line cannot be loaded.
Status serve(const Invocation& invocation);

}  // namespace profscope
