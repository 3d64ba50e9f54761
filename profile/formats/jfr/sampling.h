// How much one sample stands for, from the settings that a chunk was recorded with.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "profile/formats/jfr/chunk.h"

namespace profscope::jfr {

class Sampling {
 public:
  explicit Sampling(const Chunk& chunk);

  // In nanoseconds. Nothing if the chunk does not say, or if its samples count something else.
  std::optional<int64_t> cpu_period(int64_t ticks) const;
  std::optional<int64_t> wall_period() const { return wall_period_; }
  // async-profiler up to version 3 writes its wall-clock samples as execution samples.
  bool is_wall_sample(Value execution_sample) const;
  // What execution samples count if that is no time, such as "cache-misses". Otherwise empty.
  std::string counted_event() const;

  // async-profiler takes a sample after each so many bytes, so a smaller block stands for them all.
  int64_t allocation_interval = 0;
  int64_t malloc_interval = 0;

 private:
  std::map<int64_t, int64_t> cpu_periods_;  // by the time from which each holds
  std::optional<int64_t> wall_period_;
  std::string event_;
};

}  // namespace profscope::jfr
