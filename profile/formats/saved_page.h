#pragma once

#include <string>
#include <string_view>

#include "profile/base/limits.h"
#include "profile/base/result.h"

namespace profscope {

// The CodeExcerpts::encoded of a saved page; "" if it has none.
Result<std::string> saved_page_excerpts(std::string_view html, const Limits& limits);

}  // namespace profscope
