// Resolves what profile.proto's messages refer to: string indexes and IDs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/hash.h"
#include "profile/formats/pprof/batch.h"
#include "profile/formats/pprof/wire.h"
#include "profile/model/profile.h"

namespace profscope {

struct StringReferences {
  std::vector<StringId> ids;

  StringId operator()(uint64_t index, std::string_view owner) const {
    if (index < ids.size()) return ids[index];
    if (index == 0) return StringId::kEmpty;
    malformed("corrupt profile: {} refers to string {}, but there are only {}", owner, index,
              ids.size());
  }

  // Appends the labels, whose numbers are in `numbers`.
  void resolve(std::span<const RawLabel> labels, std::span<const int64_t> numbers,
               std::vector<Label>& out) const {
    for (const RawLabel& raw : labels) {
      const StringId key = (*this)(raw.key, "a label");
      if (raw.has_number != 0) {
        out.push_back(Label::of_number(key, numbers.front(), (*this)(raw.unit, "a label")));
        numbers = numbers.subspan(1);
      } else if (const StringId text = (*this)(raw.text, "a label"); text != StringId::kEmpty) {
        out.push_back(Label::of_text(key, text));
      }
    }
  }
};

// Finds a table's rows by `file_id`. Nearly all producers number them from 1, which needs no index.
template <class Id, class Row, class Storage>
class RowsByFileId {
 public:
  RowsByFileId(const Table<Id, Row, Storage>& rows, std::string_view kind) : rows_(rows) {
    for (const Id id : rows.ids()) is_dense_ &= rows[id].file_id == index_of(id) + uint64_t{1};
    if (is_dense_) return;
    index_.reserve(rows.size());
    for (const Id id : rows.ids()) {
      const uint64_t file_id = rows[id].file_id;
      if (index_.find_or_add(hash_fields(file_id), has(file_id), [&] { return id; }) != id) {
        if (file_id != 0) malformed("corrupt profile: two {}s have the ID {}", kind, file_id);
        has_several_zeros_ = true;
      }
    }
  }

  bool is_dense() const { return is_dense_; }
  // kNone if there is no such row, or no telling which is meant.
  Id find(uint64_t file_id) const {
    if (file_id == 0 && has_several_zeros_) return kNone<Id>;
    if (!is_dense_) return index_.find(hash_fields(file_id), has(file_id));
    return file_id - 1 < rows_.size() ? id_at<Id>(file_id - 1) : kNone<Id>;
  }

 private:
  auto has(uint64_t file_id) const {
    return [this, file_id](Id id) { return rows_[id].file_id == file_id; };
  }

  const Table<Id, Row, Storage>& rows_;
  bool is_dense_ = true;
  bool has_several_zeros_ = false;
  HashIndex<Id> index_;
};

}  // namespace profscope
