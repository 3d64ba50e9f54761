// What help, the manual page and the completions list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profscope {

struct ManualEntry {
  std::string name;        // of a flag, without the dash; or of a variable
  std::string value_name;  // empty for a switch
  std::string help;
  std::string default_value{};  // empty where it goes without saying
  std::vector<std::string> choices{};
};

struct ManualSection {
  std::string_view title;
  std::vector<ManualEntry> entries;
};

// Reports, query options and shortcuts: what the shell has too.
std::vector<ManualSection> query_sections();
// Those, and then the program's own flags.
std::vector<ManualSection> flag_sections();
ManualSection environment_section();

// "  -NAME=VALUE   help", wrapped, for each entry. `prefix` is the dash.
std::string format_section(const ManualSection& section, std::string_view prefix);

}  // namespace profscope
