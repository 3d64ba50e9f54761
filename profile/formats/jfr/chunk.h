// A JFR file is a row of chunks. Each has its own clock, types and constants, and then events.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/jfr/value.h"

namespace profscope::jfr {

inline constexpr std::string_view kMagic{"FLR\0", 4};

struct ChunkHeader {
  std::string_view events;
  size_t offset = 0;        // of the events, in the file
  int64_t start_nanos = 0;  // since the epoch
  int64_t duration_nanos = 0;
  uint64_t start_ticks = 0;
  double nanos_per_tick = 1;

  int64_t nanos_of(double ticks) const;
  int64_t nanos_since_start(int64_t ticks) const;
};

struct Chunks {
  std::vector<ChunkHeader> headers;
  std::string cut;  // says where the file is cut off, if it is
};

// A last chunk that is cut off is kept up to where the JVM last flushed it, if it did.
Result<Chunks> find_chunks(std::string_view file);

struct Event {
  const Type* type;  // null if the chunk does not describe it
  std::string_view body;
  size_t offset;

  bool is_whole() const;
};

class Chunk {
 public:
  explicit Chunk(const ChunkHeader& header) : header_(header) {}
  Chunk(const Chunk&) = delete;  // values point into it

  // Reads the types and finds the constants. Call it first.
  Status open();

  const ChunkHeader& header() const { return header_; }
  const Type* type(uint64_t id) const;
  // Stops at the first error.
  Status for_each_event(const std::function<Status(const Event&)>& visit) const;
  // The jdk.ActiveSetting events, which are needed before the others.
  const std::vector<Event>& settings() const { return settings_; }
  Value value_of(const Event& event) const { return {pools_, *event.type, event.body.data()}; }

 private:
  Status find_constants(Bytes in);

  ChunkHeader header_;
  Types types_;
  Pools pools_;
  std::vector<Event> settings_;
};

// The nearest integer within ±2^60, so that a few can be added up. A NaN gives the lowest.
int64_t bounded(double number);

}  // namespace profscope::jfr
