#pragma once

#include <cstdint>
#include <map>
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

struct UnfinishedSpan {
  int64_t start = 0;
  LocationId frame{};    // what its samples have
  LocationId renamed{};  // what they are to have
};

// The spans of each nest, outermost first, by the nest's thread: -1 if that is not known.
using UnfinishedSpans = std::multimap<int64_t, std::vector<UnfinishedSpan>>;

// Only the end of a log tells that a span is unfinished, long after its samples were added.
void rename_unfinished_spans(ProfileBuilder& builder, const UnfinishedSpans& nests);

}  // namespace profscope
