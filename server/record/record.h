// -record: from a command or a process to its profile. See docs/recording.md.
#pragma once

#include <string>
#include <vector>

#include "profile/base/result.h"
#include "server/flags.h"

namespace profscope {

// Runs a profiler, and returns the files that it wrote. They are kept.
Result<std::vector<std::string>> record_program(const Invocation& invocation);

}  // namespace profscope
