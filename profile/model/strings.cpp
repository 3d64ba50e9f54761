#include "profile/model/strings.h"

#include <algorithm>

namespace profscope {

StringTable::StringTable() { intern(""); }

StringId StringTable::intern(std::string_view text) {
  const uint64_t hash = hash_text(text);
  if (const StringId known = find(text, hash); known != kNone<StringId>) return known;
  Rows& rows = rows_.edit();
  return rows.index.find_or_add(
      hash, [](StringId) { return false; }, [&] { return rows.views.add(rows.store(text)); });
}

StringId StringTable::find(std::string_view text) const { return find(text, hash_text(text)); }

StringId StringTable::find(std::string_view text, uint64_t hash) const {
  return rows_->index.find(hash, [&](StringId id) { return rows_->views[id] == text; });
}

void StringTable::reserve(size_t count) {
  Rows& rows = rows_.edit();
  rows.views.reserve(count);
  rows.index.reserve(count);
}

std::string_view StringTable::Rows::store(std::string_view text) {
  if (text.empty()) return "";
  if (text.size() > room.size) {
    // Blocks start small again in each copy: every version of a live profile adds one that stays.
    constexpr size_t kFirstBlock = 64, kLargestBlock = size_t{256} << 10;
    const size_t usual = room.next == nullptr ? kFirstBlock : 2 * blocks.back()->size();
    room.size = std::max(std::min(usual, kLargestBlock), text.size());
    room.next = blocks.emplace_back(std::make_shared<std::string>(room.size, '\0'))->data();
  }
  const std::string_view stored(room.next, text.size());
  room.next = std::copy(text.begin(), text.end(), room.next);
  room.size -= text.size();
  return stored;
}

}  // namespace profscope
