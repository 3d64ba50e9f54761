// Profiling regions of a program under GDB.
#pragma once

#include <string>

#include "profile/base/result.h"
#include "server/flags.h"

namespace profscope {

// The extension as one script, for -gdb_script.
std::string gdb_script();

// -gdb: an interactive GDB on the invocation's program. Returns GDB's exit status.
Result<int> run_gdb(const Invocation& invocation);

// -region: runs the program and returns the path of a profile that it wrote in `folder`.
Result<std::string> record_regions(const Invocation& invocation, const std::string& folder);

}  // namespace profscope
