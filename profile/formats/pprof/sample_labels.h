#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/pprof/batch.h"
#include "profile/formats/pprof/references.h"
#include "profile/model/profile.h"

namespace profscope {

// Turns the samples' labels into label sets, and the one that holds a time into the time column.
class SampleLabels {
 public:
  // `time_label` is the user's KEY[:UNIT], or empty for the keys that producers are known to use.
  SampleLabels(Profile& profile, const StringReferences& strings, std::string_view time_label,
               std::span<const Batch> batches);

  // Sets the chunk's labels, and its times to the time label's numbers.
  void resolve(const RawSamples& raw, SampleChunk& chunk);
  // Once every chunk is resolved: makes the times nanoseconds from the profile's start.
  void set_clock(std::span<SampleChunk> chunks);

 private:
  LabelSetId intern(std::span<const RawLabel> shape, std::span<const int64_t> numbers,
                    int64_t& time);

  Profile& profile_;
  const StringReferences& strings_;
  std::optional<TimeLabel> clock_;
  std::string unit_;  // of the time label; empty if only its size can tell
  std::vector<Label> labels_;
};

}  // namespace profscope
