// The selected samples, added up by the value of each label.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/select/selection.h"

namespace profscope {

// By the labels that are shown. Nothing for a set that no selected sample has. The values
// are as recorded.
Table<LabelSetId, std::optional<SideWeights>> label_set_totals(const Selection& selection);

struct LabelValueTotal {
  Label label;
  int64_t value = 0;
};

struct LabelKeyTotals {
  std::string_view key;
  std::string unit;  // of its numbers, if they measure memory or time
  int64_t total = 0;
  std::vector<LabelValueTotal> values;  // the heaviest first

  // The value as people read it.
  std::string text(const Profile& profile, const Label& label) const;
  // The expression for tagfocus or tagignore that matches just that value.
  std::string filter(const Profile& profile, const Label& label) const;
};

// The expression for a label filter that matches just `text`.
std::string exact_label_pattern(std::string_view text);

// By key.
std::vector<LabelKeyTotals> label_totals(const Selection& selection);

}  // namespace profscope
