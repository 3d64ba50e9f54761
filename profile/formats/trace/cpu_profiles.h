// The samples of V8's CPU profiler in a trace. A "Profile" event starts a profile on its thread,
// and "ProfileChunk" events with the same ID, from the profiler's own thread, add nodes and
// samples.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profile/formats/trace/spans.h"
#include "profile/formats/trace/threads.h"
#include "profile/formats/v8/tree.h"

namespace profscope {

class TraceCpuProfiles {
 public:
  explicit TraceCpuProfiles(V8Profile& profile) : profile_(profile) {}

  // Each takes the event's time.
  void start(const json::Value& event, int64_t time, TraceThread& thread);
  void add_chunk(const json::Value& event, int64_t time);
  // A "CpuProfile" event, in which Chrome had a whole profile until version 69.
  void add_whole(const json::Value& event, int64_t time, TraceThread& thread);

  // After the last event: gives the samples their times, and widens `extent` to hold them. Returns
  // whether there are any.
  bool finish(TraceExtent& extent);
  // After the threads have their labels.
  void add_samples(int64_t origin);

 private:
  struct Recording {
    V8Tree tree;
    TraceThread* thread = nullptr;
    int64_t start = 0;
    int64_t end = INT64_MIN;
    // By the time of their event. A tick's time is here its distance from the tick before.
    std::multimap<int64_t, std::vector<V8Tick>> chunks{};
    std::vector<V8Tick> ticks{};
  };

  Recording& recording_of(const json::Value& event);
  static void read_chunk(Recording& recording, const json::Value& data, int64_t time);
  static void join_chunks(Recording& recording);
  void leave_out(Recording& recording, std::string_view reason);

  V8Profile& profile_;
  std::map<std::pair<std::string, std::string>, Recording> recordings_;  // by process and ID
};

}  // namespace profscope
