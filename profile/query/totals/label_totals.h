// The selected samples, added up by the value of each label.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/select/selection.h"

namespace profscope {

// By the labels that are shown. Nothing for a set that no selected sample has. The values
// are as recorded, and the divisors count the samples.
Table<LabelSetId, std::optional<SideWeights>> label_set_totals(const Selection& selection);

inline bool is_of_one_sample(const SideWeights& total) {
  return total.after.divisor + total.before.divisor == 1;
}

// A key such as a goroutine's ID has a value for each sample, and a list of those says nothing. If
// there are very many, this moves all but the heaviest to the end, and returns where they begin.
template <class Value>
size_t set_one_offs_aside(std::vector<Value>& heaviest_first) {
  constexpr ptrdiff_t kFewestToFold = 1000;
  constexpr ptrdiff_t kAlwaysListed = 10;
  const auto recurs = [](const Value& value) { return !is_of_one_sample(value.weights); };
  const auto first = heaviest_first.begin();
  const auto end = heaviest_first.end();
  if (end - first - std::count_if(first, end, recurs) < kFewestToFold) return heaviest_first.size();
  return static_cast<size_t>(std::stable_partition(first + kAlwaysListed, end, recurs) - first);
}

std::string one_offs_text(size_t count);

struct LabelValueTotal {
  Label label;
  SideWeights weights{};
  int64_t value = 0;
};

struct LabelKeyTotals {
  std::string_view key;
  std::string unit;  // of its numbers, if they measure memory or time
  int64_t total = 0;
  int64_t missing = 0;                  // of the samples that do not have the key
  std::vector<LabelValueTotal> values;  // the heaviest first

  // The expression for tagfocus or tagignore that matches just that value.
  std::string filter(const Profile& profile, const Label& label) const;
};

// The expression for a label filter that matches just `text`.
std::string exact_label_pattern(std::string_view text);

// By key.
std::vector<LabelKeyTotals> label_totals(const Selection& selection);

}  // namespace profscope
