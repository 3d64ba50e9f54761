// The time in each kind of named interval.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/durations.h"
#include "profile/query/options/query.h"

namespace profscope {

struct SpanTimes {
  Durations lengths;
  int64_t total = 0;  // a span inside another of its name adds nothing
  int64_t self = 0;
};

struct SpanRow {
  struct Stretch {
    int64_t start = 0;
    int64_t end = 0;
  };
  std::string label;
  std::string name;  // the label without those of tagroot and tagleaf
  std::optional<int64_t> sort_index;
  SpanTimes times;
  SpanTimes before;                // in a comparison
  std::vector<Stretch> stretches;  // if they were asked for; in no order
};

struct SpanTotals {
  // By sort index, then the longest first. The time outside any interval comes last.
  std::vector<SpanRow> rows;
  bool is_comparison = false;
};

// The usual filters apply, to the stacks that the spans make by nesting. Spans are clipped to the
// time range, and the labels of tagroot and tagleaf split the rows.
Result<SpanTotals> total_spans(const Query& query, bool with_stretches = false);

}  // namespace profscope
