// The stack of each sample of a perf.data, and how many of them are broken.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/base/hash.h"
#include "profile/formats/perf/data_memory.h"
#include "profile/formats/perf/data_records.h"
#include "profile/formats/perf/data_unwinder.h"

#include "profile/model/builder.h"

namespace profscope {

class PerfStacks {
 public:
  PerfStacks(PerfMemory& memory, PerfUnwinder& unwinder, ProfileBuilder& builder)
      : memory_(memory), unwinder_(unwinder), builder_(builder) {}

  // Of all that the sample's stack depends on, unless it must be unwound.
  Fingerprint key_of(const PerfSample& sample, const PerfEvent& event);
  // Starts to load what stack_of will need. Waiting for it, sample by sample, was half of
  // the time to read a large recording.
  void prefetch(std::span<const Fingerprint> keys) const;
  StackId stack_of(const PerfSample& sample, const PerfEvent& event, Fingerprint key);

  // For each way in which many stacks broke: their share, and how to record again.
  std::vector<std::string> warnings() const;

 private:
  struct Known {
    uint64_t high_bits = 0;  // of its fingerprint
    StackId stack{};
    std::optional<PerfStackEnd> end;
  };

  const Known& known_chain(const PerfSample& sample, const PerfEvent& event, Fingerprint key);
  // Fills `stack_`. Returns how its part in user space ended, if it has one.
  std::optional<PerfStackEnd> find_stack(const PerfSample& sample, const PerfEvent& event);
  PerfPlace place(PerfRecord::Mode mode, const PerfMemory::Process& process, uint64_t address);
  std::optional<PerfStackEnd> add_chain(const PerfSample& sample, const PerfEvent& event);

  PerfMemory& memory_;
  PerfUnwinder& unwinder_;
  ProfileBuilder& builder_;
  // Most samples repeat an earlier call chain, and then cost one hash and one look-up here.
  std::vector<Known> known_;
  HashIndex<uint32_t> known_index_;
  std::vector<LocationId> stack_;
  std::array<int64_t, static_cast<size_t>(PerfStackEnd::kCount)> ends_{};
};

}  // namespace profscope
