// Opens a file or a URL in another program.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

// `command` may have arguments. The viewer is left running.
Status open_in_viewer(std::string_view command, const std::string& target);

// In BROWSER, or else in the first of the usual browsers that is installed.
Status open_in_browser(const std::string& target);

}  // namespace profscope
