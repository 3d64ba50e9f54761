#include "profile/query/select/sample_filter.h"

namespace profscope {

SampleFilter::SampleFilter(const Profile& profile, std::vector<Slice> slices,
                           Shared<LabelFilter> labels)
    : slices_(std::move(slices)), labels_(std::move(labels)) {
  for (const Run& run : profile.runs) run_sides_.add(run.side);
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
