// Help, the manual page and completions, all made from the tables of reports and options.
#pragma once

#include <string>
#include <string_view>

namespace profscope {

std::string help_text();
std::string man_page(std::string_view version);
// `shell` is bash, zsh or fish.
std::string completion_script(std::string_view shell);

}  // namespace profscope
