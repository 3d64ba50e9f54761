#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/copy_on_write.h"
#include "profile/base/hash.h"
#include "profile/base/table.h"
#include "profile/model/strings.h"

namespace profscope {

enum class LabelSetId : uint32_t { kEmpty = 0 };

struct Label {
  StringId key{};
  StringId text{};  // empty in a numeric label
  StringId unit{};  // of a numeric label; may be empty
  int64_t number = 0;

  static Label of_text(StringId key, StringId text) { return {key, text, StringId::kEmpty, 0}; }
  static Label of_number(StringId key, int64_t number, StringId unit = StringId::kEmpty) {
    return {key, StringId::kEmpty, unit, number};
  }
  bool is_number() const { return text == StringId::kEmpty; }
  bool operator==(const Label&) const = default;
};

// Each distinct set of labels once. A key may repeat; its values keep their order, text before
// numbers. Interning invalidates the spans handed out before.
class LabelSetTable {
 public:
  LabelSetTable();

  LabelSetId intern(std::span<const Label> labels);

  std::span<const Label> operator[](LabelSetId id) const { return rows_->sets[id]; }
  // The first label of the set with that key, or null.
  const Label* find(LabelSetId id, StringId key) const;
  size_t size() const { return rows_->sets.size(); }
  size_t bytes() const { return rows_->sets.bytes(); }
  IdRange<LabelSetId> ids() const { return rows_->sets.ids(); }

 private:
  struct Rows {
    ListTable<LabelSetId, Label> sets;
    HashIndex<LabelSetId> index;
  };

  CopyOnWrite<Rows> rows_;
  std::vector<Label> sorted_;
};

}  // namespace profscope
