// What Tab does in the shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

struct Completion {
  std::string word;         // the end of the line
  std::string replacement;  // for it: the same where the candidates share nothing more
  std::vector<std::string> candidates;
};

// Commands, options and sample types: all that can begin a line.
std::vector<std::string> shell_words(const Profile& profile);

// Completes a command or an option, an option's value, or a function's name.
Completion complete_line(std::string_view line, const Profile& profile);

}  // namespace profscope
