// Estimates all allocations from those that a heap profiler sampled.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/text/scanner.h"
#include "profile/model/profile.h"

namespace profscope {

struct Allocations {
  int64_t count = 0;
  int64_t bytes = 0;

  int64_t mean_size() const { return count == 0 || bytes == INT64_MIN ? 0 : bytes / count; }
  bool operator==(const Allocations&) const = default;
};

// "3: 4096 [10: 65536]": those still live, then all that were ever made.
struct HeapCounts {
  Allocations in_use;
  Allocations allocated;
};

bool scan_heap_counts(Scanner& scan, HeapCounts& counts);

// objects and space: of all allocations if `with_allocated`, then of those in use.
std::vector<SampleType> heap_sample_types(bool with_allocated);

// How many allocations each sampled one stands for. Samples fall on average every `period` bytes,
// as a Poisson process, so a block of S bytes is caught with probability 1 - exp(-S / period).
double unsampling_factor(Allocations sampled, int64_t period);

Result<Allocations> unsample(Allocations sampled, int64_t period);

}  // namespace profscope
