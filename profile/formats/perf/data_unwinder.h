// `perf record --call-graph dwarf`: finds a sample's callers from its registers and stack.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/perf/call_frames.h"
#include "profile/formats/perf/data_memory.h"
#include "profile/formats/perf/data_records.h"
#include "profile/formats/perf/host.h"

namespace profscope {

// Why a stack has no more callers.
enum class PerfStackEnd : uint8_t {
  kWhole,
  kNoFramePointer,
  kLongestChain,
  kEndOfStackCopy,
  kNoUnwindRule,
  kNoMapping,
  kCount,
};

class PerfUnwinder {
 public:
  struct Registers;

  // With no host, no binary is found.
  PerfUnwinder(std::string_view architecture, PerfHost* host, PerfMemory& memory,
               const Profile& profile)
      : architecture_(architecture), host_(host), memory_(memory), profile_(profile) {}

  static bool knows(std::string_view architecture);

  // Appends the frames of user space to `stack`.
  PerfStackEnd unwind(const PerfSample& sample, const PerfEvent& event,
                      std::vector<LocationId>& stack);

 private:
  struct Step {
    std::optional<UnwindRule> rule;
    bool is_guess = false;  // that the code keeps a frame pointer
  };

  const Step& step_from(LocationId id, const Registers& registers);

  std::string_view architecture_;
  PerfHost* host_;
  PerfMemory& memory_;
  const Profile& profile_;
  std::map<std::pair<StringId, StringId>, CallFrames> binaries_;  // by path and build ID
  std::unordered_map<LocationId, Step> steps_;
};

}  // namespace profscope
