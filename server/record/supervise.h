// Runs a profiler until the program ends, the time is up, or the user presses Ctrl-C.
#pragma once

#include "profile/base/result.h"
#include "server/record/recorders.h"

namespace profscope {

struct RecordingEnd {
  int status = 0;  // of the plan's command
  bool was_interrupted = false;
};

Result<RecordingEnd> run_plan(const RecordingPlan& plan, const RecordingJob& job);

}  // namespace profscope
