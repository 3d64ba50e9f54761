// The proposed per-event extension of profile.proto; see docs/time.md.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "profile/formats/pprof/batch.h"
#include "profile/formats/pprof/references.h"
#include "profile/model/profile.h"

namespace profscope {

// Replaces each sample that has breakdowns by one timed sample for each event. What the events do
// not account for stays as a sample with no time, so that no total changes. `breakdowns` runs
// parallel to `chunks`; `label_sets` are the encoded LabelSet messages.
void expand_breakdowns(Profile& profile, std::span<SampleChunk> chunks,
                       std::span<const std::vector<RawSamples::Breakdown>> breakdowns,
                       std::span<const std::string_view> label_sets,
                       const StringReferences& strings);

}  // namespace profscope
