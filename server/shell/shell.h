// pprof's interactive shell.
#pragma once

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

// Runs commands from standard input until it ends.
Status run_shell(const LoadedProfile& loaded, const Invocation& invocation);

}  // namespace profscope
