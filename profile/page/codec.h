// A whole Profile as bytes: the data of a saved page. Pages outlive releases, so a change to the
// encoding needs a new version, and a decoder that still reads the old one.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

std::string encode_profile(const Profile& profile);
Result<Profile> decode_profile(std::string_view bytes);

}  // namespace profscope
