// What to load for the command line, and for the sources that a user opens later.
#pragma once

#include <string>

#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

LoadRequest command_line_request(const Invocation& invocation);

// The command line's only source, if it is a store's address with no query; otherwise "".
std::string store_to_browse(const Invocation& invocation);

// For an upload or a URL. The flags that were meant for the command line's sources, such as
// -header with its credentials, apply only to a URL of the same server.
LoadRequest later_request(const Invocation& invocation, Source source);

// One source of `request` alone, with no base.
LoadRequest single_request(const LoadRequest& request, Source source);

// Without a sample type or a time range that the profile does not have.
Options options_that_suit(Options options, const Profile& profile);

bool is_live(const Flags& flags);
bool can_repeat(const LoadRequest& request);

// What to call the profile until it has loaded.
std::string provisional_name(const LoadRequest& request);

}  // namespace profscope
