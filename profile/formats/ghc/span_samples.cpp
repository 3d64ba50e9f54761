#include "profile/formats/ghc/span_samples.h"

#include <algorithm>

namespace profscope {

void SpanSamples::add(ProfileBuilder& builder, std::span<const LocationId> stack, LabelSetId labels,
                      int64_t start, int64_t end) {
  constexpr int64_t kMillisecond = 1'000'000;
  constexpr int64_t kMostPieces = 64;
  const int64_t length = end - start;
  if (length <= 0) return;
  // About a pixel of a timeline of the log so far.
  const int64_t grain = std::min(end / 2048, 10 * kMillisecond);
  if (length >= grain) {
    const int64_t pieces =
        std::clamp(length / std::max(2 * grain, kMillisecond), int64_t{1}, kMostPieces);
    for (int64_t left = pieces; left > 0; --left) {
      const int64_t value = (end - start) / left;
      builder.add_sample(stack, {&value, 1}, labels, start);
      start += value;
    }
    return;
  }
  if (!sums_.empty() && start - sums_.front().start >= grain) flush(builder);
  const uint32_t at = index_.find_or_add(
      hash_fields(hash_items(stack), labels),
      [&](uint32_t known) {
        return sums_[known].labels == labels && std::ranges::equal(sums_[known].stack, stack);
      },
      [&] {
        sums_.push_back({{stack.begin(), stack.end()}, labels, start});
        return static_cast<uint32_t>(sums_.size() - 1);
      });
  sums_[at].value += length;
}

void SpanSamples::flush(ProfileBuilder& builder) {
  for (const Sum& sum : sums_)
    builder.add_sample(sum.stack, {&sum.value, 1}, sum.labels, sum.start);
  sums_.clear();
  index_ = {};
}

}  // namespace profscope
