// Profiles from bytes, and what a reader put in them as text.
#pragma once

#include <string>
#include <string_view>

#include "profile/formats/read.h"
#include "tests/unit/support/support.h"

namespace profscope {

inline Profile parsed(std::string_view bytes, const ReadOptions& options = {}) {
  return must(read_profile(bytes, options));
}
inline std::string refusal(std::string_view bytes, const Limits& limits = {}) {
  return error_of(read_profile(bytes, {.limits = limits}));
}

// "samples/count cpu/nanoseconds"
std::string types_of(const Profile& profile);

// A line for each sample, in the file's order: "main;outer+inlined;0x4005b1 1 250 key=value @time".
std::string rows_of(const Profile& profile);

// A line for each mapping: "400000-500000+0 /bin/app BUILD_ID".
std::string mappings_of(const Profile& profile);

}  // namespace profscope
