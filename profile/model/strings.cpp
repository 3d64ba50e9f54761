#include "profile/model/strings.h"

#include <algorithm>

namespace profscope {

StringTable::StringTable() { intern(""); }

StringId StringTable::intern(std::string_view text) {
  return index_.find_or_add(
      hash_text(text), [&](StringId id) { return views_[id] == text; },
      [&] { return views_.add(store(text)); });
}

StringId StringTable::find(std::string_view text) const {
  return index_.find(hash_text(text), [&](StringId id) { return views_[id] == text; });
}

void StringTable::reserve(size_t count) {
  views_.reserve(count);
  index_.reserve(count);
}

std::string_view StringTable::store(std::string_view text) {
  if (text.empty()) return "";
  if (text.size() > room_.size) {
    // Blocks grow with the table, so that a small profile stays small.
    const size_t usual = size_t{4096} << std::min<size_t>(blocks_.size(), 6);
    room_.size = std::max(usual, text.size());
    room_.next = blocks_.emplace_back(std::make_shared<std::string>(room_.size, '\0'))->data();
  }
  const std::string_view stored(room_.next, text.size());
  room_.next = std::copy(text.begin(), text.end(), room_.next);
  room_.size -= text.size();
  return stored;
}

}  // namespace profscope
