#include "profile/query/totals/label_totals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "profile/base/escape.h"
#include "profile/base/hash.h"
#include "profile/base/text.h"
#include "profile/query/names/label_keys.h"

namespace profscope {
namespace {

using SetTotals = Table<LabelSetId, std::optional<SideWeights>>;

// Labels that differ only in their unit are one value, as for the filters.
std::vector<LabelValueTotal> sum_label_values(const Selection& selection, const SetTotals& sums) {
  const LabelSetTable& sets = selection.profile.label_sets;
  std::vector<LabelValueTotal> values;
  HashIndex<uint32_t> index;
  for (const LabelSetId set : sets.ids()) {
    if (!sums[set]) continue;
    for (Label label : sets[set]) {
      label.unit = StringId::kEmpty;
      const uint32_t row = index.find_or_add(
          hash_fields(label.key, label.text, label.number),
          [&](uint32_t known) { return values[known].label == label; },
          [&] {
            values.push_back({label});
            return static_cast<uint32_t>(values.size() - 1);
          });
      values[row].weights += *sums[set];
    }
  }
  for (LabelValueTotal& value : values) value.value = selection.net(value.weights).sum;
  return values;
}

// Of the samples that have each key. One with several values of it counts once.
std::unordered_map<StringId, SideWeights> sum_label_keys(const Profile& profile,
                                                         const SetTotals& sums) {
  std::unordered_map<StringId, SideWeights> totals;
  for (const LabelSetId set : sums.ids()) {
    if (!sums[set]) continue;
    for (const Label& label : profile.label_sets[set]) {
      if (profile.label_sets.find(set, label.key) == &label) totals[label.key] += *sums[set];
    }
  }
  return totals;
}

}  // namespace

Table<LabelSetId, std::optional<SideWeights>> label_set_totals(const Selection& selection) {
  Table<LabelSetId, std::optional<SideWeights>> totals(selection.profile.label_sets.size());
  selection.for_each_sample([&](const SelectedSample& sample) {
    std::optional<SideWeights>& total = totals[selection.shown_labels[sample.labels]];
    if (!total) total.emplace();
    (*total)[sample.side] += {sample.value, 1};
  });
  return totals;
}

// A label filter is split at commas and at the first equals sign, even inside an expression.
std::string exact_label_pattern(std::string_view text) {
  std::string pattern = "^";
  for (const char c : text) {
    pattern += c == ',' ? "\\x2c" : c == '=' ? "\\x3d" : escape_pattern({&c, 1});
  }
  return pattern + '$';
}

std::string one_offs_text(size_t count) {
  return fmt::format("({} more values, each of one sample)", count);
}

std::string LabelKeyTotals::filter(const Profile& profile, const Label& label) const {
  const std::string value = label_value_text(profile, label);
  if (label.is_number()) return fmt::format("{}={}{}", key, value, unit);
  if (contains(key, "=")) return exact_label_pattern(fmt::format("{}:{}", key, value));
  return fmt::format("{}={}", key, exact_label_pattern(value));
}

std::vector<LabelKeyTotals> label_totals(const Selection& selection) {
  const Profile& profile = selection.profile;
  const SetTotals sums = label_set_totals(selection);
  std::vector<LabelValueTotal> values = sum_label_values(selection, sums);
  std::sort(values.begin(), values.end(), [&](const LabelValueTotal& a, const LabelValueTotal& b) {
    if (std::abs(a.value) != std::abs(b.value)) return std::abs(a.value) > std::abs(b.value);
    return std::pair(profile.text(a.label.text), a.label.number) <
           std::pair(profile.text(b.label.text), b.label.number);
  });
  std::map<std::string_view, LabelKeyTotals> by_key;
  for (const LabelValueTotal& value : values) {
    if (value.value == 0) continue;
    LabelKeyTotals& totals = by_key[profile.text(value.label.key)];
    totals.total += value.value;
    totals.values.push_back(value);
  }

  SideWeights all;
  for (const std::optional<SideWeights>& sum : sums) all += sum.value_or(SideWeights());
  auto labelled = sum_label_keys(profile, sums);
  const LabelTexts texts(profile);
  std::vector<LabelKeyTotals> keys;
  for (auto& [key, totals] : by_key) {
    totals.key = key;
    const StringId id = totals.values.front().label.key;
    totals.unit = texts.unit(id);
    totals.missing = selection
                         .net({{{all.after.sum - labelled[id].after.sum},
                                {all.before.sum - labelled[id].before.sum}}})
                         .sum;
    keys.push_back(std::move(totals));
  }
  return keys;
}

}  // namespace profscope
