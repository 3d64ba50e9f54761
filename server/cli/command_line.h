// Arguments -> what to do. Flags parse as Go's do, and may also follow the sources.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "server/cli/report_table.h"
#include "server/flags.h"

namespace profscope {

// The flags that print something about the program itself.
struct About {
  bool help = false;
  bool version = false;
  bool man = false;
  std::string completion;
};

std::vector<Option> about_table(About& about);

struct CommandLine {
  Invocation invocation;
  const ReportKind* report = nullptr;
  std::string report_argument;
  About about;
  std::vector<std::string> warnings;
};

// Sets `flags.http` wherever the web UI is meant.
Result<CommandLine> parse_command_line(std::span<const std::string> arguments);

}  // namespace profscope
