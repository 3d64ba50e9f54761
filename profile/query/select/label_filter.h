// tagfocus, tagignore, tagshow, taghide and span. Each is decided once for each label set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/query/options/time_range.h"

namespace profscope {

// Filters see samples as pprof's files have them: with a label for the time, if it was read from
// one, and with pprof::base on the side from before.
struct LabelFilter {
  using Marks = BySide<Table<LabelSetId, uint8_t>>;  // by the side that it was recorded on

  // An expression that also matches the time label, during `times`.
  struct TimeTest {
    Marks matches;
    TimeRange times;
    bool wanted = true;
  };

  Marks stays;  // by all other expressions
  std::vector<TimeTest> time_tests{};

  bool passes(LabelSetId set, Side side, int64_t time) const {
    bool result = stays[side][set] != 0;
    for (const TimeTest& test : time_tests) {
      result &= (test.matches[side][set] != 0 || test.times.contains(time)) == test.wanted;
    }
    return result;
  }
  size_t bytes() const { return 2 * stays.after.bytes() * (1 + time_tests.size()); }
};

Result<LabelFilter> make_label_filter(Profile profile, const Query& query);

// What is left of each label set. Adds the narrowed sets to the profile.
using ShownLabels = Table<LabelSetId, LabelSetId, SharedVector<LabelSetId>>;
Result<ShownLabels> narrow_label_sets(Profile& profile, const Query& query);

}  // namespace profscope
