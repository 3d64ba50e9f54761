// Where the capabilities and threads of an event log spent their time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/durations.h"
#include "profile/query/options/query.h"

namespace profscope {

struct EventSummary {
  struct Capability {
    std::string name;
    int64_t running = 0;
    int64_t gc = 0;
    int64_t idle = 0;
  };
  struct Generation {
    std::string name;
    Durations pauses;
  };
  struct Thread {
    std::string id;
    std::string name;
    int64_t running = 0;
    int64_t blocked = 0;
  };
  struct Count {
    std::string name;
    int64_t value = 0;
  };

  int64_t elapsed = 0;  // summed over merged logs
  int64_t gc = 0;
  std::vector<Capability> capabilities;
  std::vector<Generation> generations;
  std::vector<Thread> threads;  // the longest running first
  std::vector<Count> sparks;
};

// Of the time range, and in a comparison of the newer side.
Result<EventSummary> summarize_events(const Query& query);

}  // namespace profscope
