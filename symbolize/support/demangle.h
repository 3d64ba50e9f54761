#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profscope {

enum class NameDetail : uint8_t { kSimple, kTemplates, kFull };

// The readable form of a C++ or Rust symbol, or nothing if it is not one.
std::optional<std::string> demangle(std::string_view symbol, NameDetail detail);

}  // namespace profscope
