// The threads that a profile's labels tell apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

enum class ThreadId : uint32_t {};

struct Thread {
  Label label;       // the one that identifies it; it has no key if the samples name no thread
  std::string id;    // that label's value
  std::string name;  // "worker 4711"
  std::string run;   // see run_title
};

struct Threads {
  Table<ThreadId, Thread> threads;
  Table<RunId, Table<LabelSetId, ThreadId>> of_runs;  // each run has threads of its own

  ThreadId of(LabelSetId labels, RunId run) const { return of_runs[run][labels]; }

  // `thread_label` is the option: empty for the usual keys.
  static Result<Threads> find(const Profile& profile, std::string_view thread_label);
};

// What tells a run from the others: "a.eventlog", "before", or nothing.
std::string run_title(const Run& run);
// "worker 4711 [before]"
std::string with_run(std::string_view name, std::string_view run);

}  // namespace profscope
