#pragma once

#include <span>
#include <string>
#include <string_view>

namespace profscope {

// "; did you mean PREFIXname?" for the name nearest to a misspelt `word`, or "" if none is near.
std::string did_you_mean(std::string_view word, std::span<const std::string> names,
                         std::string_view prefix = {});

}  // namespace profscope
