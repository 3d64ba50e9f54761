#include "profile/model/labels.h"

#include <algorithm>
#include <utility>

namespace profscope {

LabelSetTable::LabelSetTable() { rows_.edit().sets.close_row(); }

LabelSetId LabelSetTable::intern(std::span<const Label> labels) {
  if (labels.empty()) return LabelSetId::kEmpty;
  const auto precedes = [](const Label& a, const Label& b) {
    return std::pair(a.key, a.is_number()) < std::pair(b.key, b.is_number());
  };
  sorted_.assign(labels.begin(), labels.end());
  if (!std::is_sorted(sorted_.begin(), sorted_.end(), precedes)) {
    std::stable_sort(sorted_.begin(), sorted_.end(), precedes);
  }
  uint64_t hash = 0;
  for (const Label& label : sorted_) {
    hash = hash_fields(hash, label.key, label.text, label.unit, label.number);
  }
  const auto equals = [&](LabelSetId id) {
    const std::span<const Label> set = rows_->sets[id];
    return std::equal(sorted_.begin(), sorted_.end(), set.begin(), set.end());
  };
  if (const LabelSetId known = rows_->index.find(hash, equals); known != kNone<LabelSetId>)
    return known;
  Rows& rows = rows_.edit();
  return rows.index.find_or_add(hash, equals, [&] { return rows.sets.add(sorted_); });
}

const Label* LabelSetTable::find(LabelSetId id, StringId key) const {
  for (const Label& label : rows_->sets[id]) {
    if (label.key == key) return &label;
  }
  return nullptr;
}

}  // namespace profscope
