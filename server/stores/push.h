// -push: a profile -> a store.
#pragma once

#include <string>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "server/flags.h"
#include "server/load_observer.h"

namespace profscope {

// Fails if -push cannot be sent to, before a profile is loaded in vain.
Status check_push_url(const std::string& url);

// Sends the profile to -push, with that URL's labels. Returns a line that says what was stored.
Result<std::string> push_profile(const Profile& profile, const Flags& flags,
                                 const LoadObserver& observer);

}  // namespace profscope
