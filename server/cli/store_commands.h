// What the command line does with a store besides reading a profile from it.
#pragma once

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

// Prints the types, labels and services of the store that is the only source.
Status print_store_contents(const Invocation& invocation);

// -push: sends what -proto would write.
Status push_selection(const LoadedProfile& loaded, const Invocation& invocation);

}  // namespace profscope
