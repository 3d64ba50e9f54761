#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/copy_on_write.h"
#include "profile/base/hash.h"
#include "profile/base/table.h"

namespace profscope {

enum class StringId : uint32_t { kEmpty = 0 };

// Each distinct string once, so equal IDs mean equal text. A view stays valid while the table or
// a copy of it lives: copies share the characters, and until one grows, everything.
class StringTable {
 public:
  StringTable();

  StringId intern(std::string_view text);
  StringId find(std::string_view text) const;  // kNone if absent
  void reserve(size_t count);

  std::string_view operator[](StringId id) const { return rows_->views[id]; }
  size_t size() const { return rows_->views.size(); }
  IdRange<StringId> ids() const { return rows_->views.ids(); }

 private:
  // The unused end of the newest block. A copy starts with none: only one table may write there.
  struct Room {
    char* next = nullptr;
    size_t size = 0;
    Room() = default;
    Room(const Room&) {}
    Room(Room&&) noexcept = default;
    Room& operator=(const Room&) { return *this = Room(); }  // NOLINT(*-self-assignment)
    Room& operator=(Room&&) noexcept = default;
  };

  struct Rows {
    Table<StringId, std::string_view> views;
    HashIndex<StringId> index;
    std::vector<std::shared_ptr<std::string>> blocks;
    Room room;

    std::string_view store(std::string_view text);
  };

  StringId find(std::string_view text, uint64_t hash) const;

  CopyOnWrite<Rows> rows_;
};

}  // namespace profscope
