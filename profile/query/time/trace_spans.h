// The spans and traces that a tracer's labels put samples in.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/query/time/lanes.h"

namespace profscope {

// The outermost and the innermost of the profile's span keys; one if they are the same.
std::vector<StringId> span_levels(const Profile& profile);

// The set's label with this key. Null if it has none, or a 0, which tracers write outside a span.
const Label* span_label(const Profile& profile, LabelSetId labels, StringId key);

// What the request was for, such as "GET /users", if a label says.
std::string_view endpoint_of(const Profile& profile, LabelSetId labels);

struct TraceSpan {
  const Label* label = nullptr;
  std::string_view endpoint;
  int64_t value = 0;
  int64_t start = INT64_MAX;
  int64_t end = 0;
};

// The spans of the outermost level, heaviest first.
std::vector<TraceSpan> list_trace_spans(const Lanes& lanes);

}  // namespace profscope
