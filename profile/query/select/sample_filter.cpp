#include "profile/query/select/sample_filter.h"

namespace profscope {

SampleFilter::SampleFilter(const Profile& profile, std::vector<Slice> slices,
                           Shared<LabelFilter> labels)
    : slices_(std::move(slices)), labels_(std::move(labels)) {
  for (const Run& run : profile.runs) run_sides_.add(run.side);
  for (const Side side : kSides) {
    const auto& stays = labels_->stays[side];
    drops_labels_ |= std::find(stays.begin(), stays.end(), 0) != stays.end();
  }
}

// With no branch, since which rows pass follows no pattern that a processor could learn.
std::span<const uint32_t> SampleFilter::passing_rows(const SampleChunk& chunk, size_t start,
                                                     Side recorded, Rows& rows) const {
  const auto labels = chunk.labels.reader();
  const uint8_t* const stays = std::to_address(labels_->stays[recorded].begin());
  const size_t end = std::min<size_t>(chunk.size(), start + rows.size());
  size_t count = 0;
#pragma GCC unroll 8
  for (size_t row = start; row < end; ++row) {
    rows[count] = static_cast<uint32_t>(row);
    count += stays[index_of(labels[row])];
  }
  return {rows.data(), count};
}

bool SampleFilter::has_side(Side side) const {
  return std::any_of(slices_.begin(), slices_.end(),
                     [&](const Slice& slice) { return slice.side == side; });
}

const Slice* SampleFilter::slice_of_all(const SampleChunk& chunk) const {
  if (!chunk.runs.is_constant() || !labels_->time_tests.empty()) return nullptr;
  const Slice* slice = slice_of(run_sides_[chunk.runs.min()], chunk.times.min());
  return slice != nullptr && slice->times.contains(chunk.times.max()) ? slice : nullptr;
}

bool SampleFilter::may_have_rows(const SampleChunk& chunk) const {
  return std::any_of(slices_.begin(), slices_.end(), [&](const Slice& slice) {
    return slice.times.start <= chunk.times.max() && chunk.times.min() < slice.times.end;
  });
}

}  // namespace profscope
