#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/hash.h"
#include "profile/model/builder.h"

namespace profscope {

// Writes stretches of self time as samples of the first sample type. Totals stay exact, while the
// samples are made a useful size: long stretches are cut up, so that a time range gets its share,
// and short ones that are close together are summed, so that memory does not follow their number.
class SpanSamples {
 public:
  void add(ProfileBuilder& builder, std::span<const LocationId> stack, LabelSetId labels,
           int64_t start, int64_t end);
  void flush(ProfileBuilder& builder);

 private:
  struct Sum {
    std::vector<LocationId> stack;
    LabelSetId labels{};
    int64_t start = 0;
    int64_t value = 0;
  };
  std::vector<Sum> sums_;
  HashIndex<uint32_t> index_;
};

}  // namespace profscope
