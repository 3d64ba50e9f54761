// The stack of each sample of a perf.data, and how many of them are broken.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  PerfStacks(PerfMemory& memory, PerfUnwinder& unwinder, ProfileBuilder& builder,
             size_t record_count);

  StackId stack_of(const PerfSample& sample, const PerfEvent& event);

  // For each way in which many stacks broke: their share, and how to record again.
  std::vector<std::string> warnings() const;

 private:
  struct Found {
    Fingerprint key{};  // of all that it was found from
    StackId stack{};
    std::optional<PerfStackEnd> end;  // of its part in user space, if it has one
  };

  Found find_stack(const PerfSample& sample, const PerfEvent& event);
  PerfPlace place(PerfRecord::Mode mode, const PerfMemory::Process& process, uint64_t address);
  std::optional<PerfStackEnd> add_chain(const PerfSample& sample, const PerfEvent& event);

  PerfMemory& memory_;
  PerfUnwinder& unwinder_;
  ProfileBuilder& builder_;
  // Most samples repeat an earlier call chain, and then cost one hash and one look-up here.
  std::vector<Found> recent_;
  std::vector<LocationId> stack_;
  std::array<int64_t, static_cast<size_t>(PerfStackEnd::kCount)> ends_{};
};

}  // namespace profscope
