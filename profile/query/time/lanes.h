// Everything that has a place in time, sorted into the lanes of a timeline or a trace.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/time/sample_layout.h"

namespace profscope {

// Each holds one of markers, intervals and samples.
struct Lane {
  enum class Kind : uint8_t { kMarkers, kProcessor, kThread, kSpans, kSamples };
  Kind kind = Kind::kSamples;
  Thread thread;  // only its name and run, if the lane is no thread's
  std::vector<const Marker*> markers{};
  std::vector<const Interval*> intervals{};
  std::vector<LaidSample> samples{};  // in order, and apart
  int64_t value = 0;  // the samples' magnitudes, or the nanoseconds in spans or running

  // Of a lane of spans, which are by start and outermost first: how deep each lies.
  std::vector<uint32_t> depths{};
  size_t deepest_stack = 0;  // of a lane of samples, in frames

  std::string title() const { return with_run(thread.name, thread.run); }
};

// The lanes point into the selection.
struct Lanes {
  Selection selection;
  // Markers, processors, and then threads: those with spans, with samples, with a label and the
  // rest, each by falling value.
  std::vector<Lane> lanes;

  size_t bytes() const;
};

// The time range and the label filters narrow every lane, and the frame filters those of samples.
Result<Shared<Lanes>> find_lanes(const Query& query);

}  // namespace profscope
