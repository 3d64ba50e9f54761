#pragma once

#include <span>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

// Of its innermost function; empty if it has none.
inline std::string_view name_at(const Profile& profile, LocationId id) {
  const std::span<const Line> lines = profile.lines_of(id);
  return lines.empty() ? "" : profile.text(profile.functions[lines.front().function].name);
}

inline bool wants_name(const Profile& profile, LocationId id, bool force) {
  return profile.locations[id].address != 0 && (force || name_at(profile, id).empty());
}

// What perf calls an address that it could not name: "[libc.so.6]", "[unknown]".
inline bool is_placeholder_name(std::string_view name) {
  return name.starts_with('[') && name.ends_with(']');
}

}  // namespace profscope
