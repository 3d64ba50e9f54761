#include "profile/formats/legacy/heap_sampling.h"

#include <cmath>

#include "profile/formats/legacy/address_profile.h"

namespace profscope {

bool scan_heap_counts(Scanner& scan, HeapCounts& counts) {
  const auto pair = [&](Allocations& allocations) {
    return scan.number(allocations.count) && scan.literal(":") && scan.number(allocations.bytes);
  };
  return pair(counts.in_use) && scan.literal("[") && pair(counts.allocated) && scan.literal("]");
}

std::vector<SampleType> heap_sample_types(bool with_allocated) {
  std::vector<SampleType> types;
  if (with_allocated) types = {{"alloc_objects", "count"}, {"alloc_space", "bytes"}};
  types.push_back({"inuse_objects", "count"});
  types.push_back({"inuse_space", "bytes"});
  return types;
}

double unsampling_factor(Allocations sampled, int64_t period) {
  if (period <= 1 || sampled.count == 0 || sampled.bytes == 0) return 1;
  const double size = static_cast<double>(sampled.bytes) / static_cast<double>(sampled.count);
  return 1 / (1 - std::exp(-size / static_cast<double>(period)));
}

Result<Allocations> unsample(Allocations sampled, int64_t period) {
  if (sampled.count == 0 || sampled.bytes == 0) return Allocations{};
  if (period <= 1) return sampled;
  const double factor = unsampling_factor(sampled, period);
  TRY_ASSIGN(const int64_t count, truncate_value(static_cast<double>(sampled.count) * factor));
  TRY_ASSIGN(const int64_t bytes, truncate_value(static_cast<double>(sampled.bytes) * factor));
  return Allocations{count, bytes};
}

}  // namespace profscope
