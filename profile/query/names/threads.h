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
  std::string run;   // see run_of
};

struct Threads {
  Table<ThreadId, Thread> threads;
  Table<LabelSetId, ThreadId> of_labels;

  // `thread_label` is the option: empty for the usual keys.
  static Result<Threads> find(const Profile& profile, std::string_view thread_label);
};

// Merged event logs and the sides of a comparison each have their own threads. This tells them
// apart: "a.eventlog", "before", or nothing.
std::string run_of(const Profile& profile, LabelSetId labels);

// "worker 4711 [before]"
std::string with_run(std::string_view name, std::string_view run);

}  // namespace profscope
