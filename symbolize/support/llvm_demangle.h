#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "symbolize/support/demangle.h"

namespace profscope {

// Back-references let a name grow exponentially with the length of its symbol.
inline constexpr size_t kMaxDemangledLength = 256 << 10;

// The name of a symbol of the Itanium ABI, as pprof spells it. Nothing if the symbol is invalid, or
// its name is too long or too deeply nested.
std::optional<std::string> demangle_with_llvm(std::string_view symbol, NameDetail detail);

}  // namespace profscope
