// What -record is to record, and what kind of program that is.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

using Words = std::vector<std::string>;

struct Target {
  Words command;        // empty if it is running already
  int64_t pid = 0;      // then this is its ID
  std::string program;  // the path of the executable
  std::string runtime;  // its name without a version: "python" for python3.11
};

// A script for one of `runtimes` is replaced by its interpreter, which takes the profiler's flags.
Result<Target> target_of_command(Words command, const Words& runtimes);
Result<Target> target_of_process(int64_t pid);

// False if that is not known, as for a script.
bool has_frame_pointers(const std::string& path);

}  // namespace profscope
