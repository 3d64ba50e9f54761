// Turns a log of every allocation and release into samples: what was allocated when, what leaked,
// and a bounded number of censuses, one of them at the exact peak.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "profile/base/table.h"
#include "profile/model/builder.h"

namespace profscope {

class AllocationLog {
 public:
  // Adds the sample types.
  explicit AllocationLog(ProfileBuilder& builder);

  // False if the bytes allocated no longer fit in 64 bits.
  [[nodiscard]] bool allocate(StackId stack, int64_t bytes);
  // For an earlier allocation. A temporary one is released before the next is made.
  void release(StackId stack, int64_t bytes, bool is_temporary);
  // The events since the last call happened before `time`, which must not go back.
  void advance_to(int64_t time);
  int64_t time() const { return time_; }

  // What is live at the end has leaked only if the log is whole.
  void finish(bool is_whole);

 private:
  struct Site {
    int64_t live_bytes = 0;
    int64_t live_objects = 0;
    // The live bytes at the peak with this number, saved by the first change after it.
    int64_t peak_bytes = 0;
    uint64_t peak_number = 0;
    // Since the time last advanced.
    int64_t new_objects = 0;
    int64_t new_bytes = 0;
    int64_t temporaries = 0;
  };
  struct Snapshot {
    int64_t time = 0;
    std::vector<std::pair<StackId, int64_t>> live{};
  };

  Site& change(StackId stack, int64_t bytes);
  Site& count(StackId stack, Site& site);
  void add_allocations();
  void take_snapshot();
  Snapshot live_snapshot() const;
  Snapshot peak_snapshot() const;

  ProfileBuilder& builder_;
  Table<StackId, Site> sites_;
  std::vector<StackId> counted_;  // since the time last advanced
  int64_t time_ = 0;
  int64_t allocated_ = 0;
  int64_t live_ = 0;
  int64_t recent_peak_ = 0;  // since the time last advanced
  int64_t peak_ = 0;
  int64_t peak_time_ = 0;
  uint64_t peak_number_ = 0;
  std::vector<Snapshot> snapshots_ = {Snapshot()};
  int64_t snapshot_interval_ = 1;
};

}  // namespace profscope
