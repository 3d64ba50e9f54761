// The profilers that -record can run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "server/record/target.h"

namespace profscope {

struct RecordingJob {
  Target target;
  int64_t seconds = 0;  // 0: until the program ends, or Ctrl-C
  std::string kept;     // the folder for the recording, and for nothing else
  std::string scratch;  // a folder that has the files of hooks/, and is removed afterwards
};

// In `scratch`: the program's exit status, if the profiler does not pass that on.
inline constexpr std::string_view kStatusFile = "status";

struct RecordingPlan {
  Words command;
  Words environment{};  // NAME=VALUE
  // If there is one, `command` only starts the recording, and this ends it.
  Words stop_command{};
  std::string advice{};
};

struct Recorder {
  std::string_view name;     // for -recorder
  std::string_view runtime;  // of the programs that it is for; empty for any
  std::string_view tool;     // must be on PATH, unless it is empty
  bool (*accepts)(const Target& target);
  Result<RecordingPlan> (*plan)(const RecordingJob& job);
  std::string_view how_to_install;
  std::string_view if_nothing_recorded;
};

std::span<const Recorder> recorder_table();

// The one named, or with no name the first that is for the target and is installed.
Result<const Recorder*> choose_recorder(const Target& target, std::string_view name);

}  // namespace profscope
