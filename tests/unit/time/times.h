// Timed profiles from text, and the time views' replies as text.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "tests/unit/support/support.h"

namespace profscope {

// As from_stacks, but the values are nanoseconds.
inline Profile timed(std::string_view text) {
  Profile profile = from_stacks(text);
  profile.sample_types = {{"cpu", "nanoseconds"}};
  return profile;
}

inline nlohmann::json reply(const Profile& profile, std::string_view name,
                            std::string_view parameters = {}) {
  return nlohmann::json::parse(view(profile, name, parameters));
}

}  // namespace profscope
