// A whole Profile as bytes: the data of a saved page.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

std::string encode_profile(const Profile& profile);
Result<Profile> decode_profile(std::string_view bytes);

}  // namespace profscope
