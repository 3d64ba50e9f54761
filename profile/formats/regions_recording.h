// The events that the GDB extension records. docs/gdb.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "profile/formats/read.h"
#include "profile/model/builder.h"

namespace profscope {

// Its strings and frames belong to the builder that it was parsed with.
struct RegionRecording {
  using Values = std::vector<int64_t>;  // one for each counter

  struct Counter {
    SampleType type;
    int64_t read = 0;    // in how many stretches it has a value,
    int64_t missed = 0;  // and in how many it has none
    bool has_moved = false;

    // Zeros beside a gap, such as the last stretch of a killed thread, do not show that it is 0.
    bool is_known() const { return read != 0 && (missed == 0 || has_moved); }
  };

  struct Thread {
    int64_t tid = 0;
    StringId name{};
  };
  struct Enter {
    int64_t hit = 0;
    int64_t count = 0;
    int64_t at = 0;
    StringId name{};
    LocationId frame{};
    StringId function{};  // that holds the region's code; may be empty
    StringId caller{};    // to which that function returns; may be empty
  };
  // What a thread spent between two stops.
  struct Spend {
    int64_t from = 0;
    int64_t to = 0;
    int64_t stops = 0;
    Values values;
  };
  struct Leave {
    int64_t hit = 0;
    StringId mark{};
  };
  struct Event {
    int64_t line = 0;
    int64_t lane = 0;
    std::variant<Thread, Enter, Spend, Leave> what;
  };

  struct Stack {
    int64_t tid = 0;
    int64_t time = 0;
    int64_t period = 0;
    std::vector<StringId> functions;  // root first
  };

  std::vector<Counter> counters;  // the first is wall time
  std::vector<StringId> regions;
  std::vector<Event> events;
  std::vector<Values> probes;
  std::vector<Stack> stacks;
};

// No sum of the times and values in the result can overflow.
Result<RegionRecording> parse_region_recording(Input& input, const Limits& limits,
                                               ProfileBuilder& builder);

}  // namespace profscope
