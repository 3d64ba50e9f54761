// The records of a perf.data, as perf_event_open(2) describes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/hash.h"
#include "profile/formats/perf/data_fields.h"

namespace profscope {

struct PerfRecord {
  enum Type : uint32_t {
    kMmap = 1,
    kLost = 2,
    kComm = 3,
    kFork = 7,
    kSample = 9,
    kMmap2 = 10,
    kLostSamples = 13,
    kKernelSymbol = 17,
    // The rest come from perf, not from the kernel.
    kAttributes = 64,
    kTracingData = 66,
    kBuildId = 67,
    kHardwareTrace = 70,
    kEventUpdate = 78,
    kFeature = 80,
    kCompressed = 81,
    kCompressedAndPadded = 83,
  };
  enum class Mode : uint8_t { kUnknown, kKernel, kUser };  // or one of a virtual machine
  static constexpr size_t kHeaderSize = 8;

  // Nothing unless `bytes` begin with a whole record.
  static std::optional<PerfRecord> first_of(std::string_view bytes) {
    PerfFields fields(bytes);
    PerfRecord record{fields.u32(), fields.u16(), {}};
    record.body = fields.bytes(uint64_t{fields.u16()} - kHeaderSize);
    return fields.is_whole() ? std::optional(record) : std::nullopt;
  }
  size_t size() const { return kHeaderSize + body.size(); }
  Mode mode() const { return static_cast<Mode>(misc & 7); }
  bool has_flag(int bit) const { return (misc >> bit & 1) != 0; }

  uint32_t type = 0;
  uint16_t misc = 0;
  std::string_view body;
};

// In hexadecimal.
std::string perf_build_id(std::string_view bytes);

// What matters here of a perf_event_attr.
struct PerfEvent {
  // The bits of `fields`.
  enum Field : uint32_t {
    kIp = 1 << 0,
    kThread = 1 << 1,
    kTime = 1 << 2,
    kDataAddress = 1 << 3,
    kCounters = 1 << 4,
    kCallChain = 1 << 5,
    kId = 1 << 6,
    kCpu = 1 << 7,
    kPeriod = 1 << 8,
    kStreamId = 1 << 9,
    kRaw = 1 << 10,
    kBranches = 1 << 11,
    kUserRegisters = 1 << 12,
    kUserStack = 1 << 13,
    kIdentifier = 1 << 16,
  };

  static PerfEvent parse(std::string_view attributes);
  bool has(Field field) const { return (fields & field) != 0; }

  std::string name;
  uint64_t fixed_period = 0;
  uint64_t fields = 0;
  uint64_t counter_format = 0;
  uint64_t branch_format = 0;
  uint64_t user_registers = 0;  // a bit for each one that a sample holds
  uint32_t stack_copy_size = 0;
  size_t longest_chain = 0;
  bool has_samples = false;
  bool is_inherited = false;
  bool tags_all_records = false;  // records other than samples also end in a time and an ID
  bool has_user_chains = false;
  bool has_lbr_stacks = false;
  bool has_deferred_chains = false;
};

struct PerfSample {
  // A member of a group that is read at each sample, as with -e '{a,b}:S'.
  struct Counter {
    uint64_t id = 0;
    uint64_t total = 0;
  };

  // False if the record is too short.
  bool parse(const PerfRecord& record, const PerfEvent& event);

  PerfRecord::Mode mode{};
  uint64_t ip = 0;
  int32_t pid = -1;
  int32_t tid = -1;
  std::optional<uint32_t> cpu;
  uint64_t period = 0;
  std::vector<Counter> counters;
  std::string_view chain;
  bool is_32_bit = false;
  std::string_view registers;
  std::string_view stack;  // a copy of the memory from the stack pointer up
};

// The events of a recording, in the order of perf's command line.
class PerfEvents {
 public:
  void add(PerfEvent event, std::string_view ids);
  void rename(uint64_t id, std::string_view name);

  const std::vector<PerfEvent>& all() const { return events_; }
  std::optional<size_t> with_id(uint64_t id) const;
  std::optional<size_t> of_sample(const PerfRecord& record) const;
  // Returns the record's time, and notes which event has samples.
  std::optional<uint64_t> survey(const PerfRecord& record);

 private:
  std::vector<PerfEvent> events_;
  std::vector<std::pair<uint64_t, size_t>> ids_;  // each with its event
  HashIndex<uint32_t> id_index_;
};

}  // namespace profscope
