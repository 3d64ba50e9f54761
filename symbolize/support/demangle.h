#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

enum class NameDetail : uint8_t { kSimple, kTemplates, kFull };

// The readable form of a C++ or Rust symbol, or nothing if it is not one.
std::optional<std::string> demangle(std::string_view symbol, NameDetail detail);

// `mode` is pprof's: "" (simplified), "templates", "full" or "none".
void demangle_names(Profile& profile, std::string_view mode, bool force);

}  // namespace profscope
