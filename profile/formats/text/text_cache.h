#pragma once

#include <optional>
#include <string_view>

#include "profile/base/table.h"
#include "profile/model/strings.h"

namespace profscope {

// Remembers what a piece of text was parsed to. Text profiles repeat a few thousand frames
// millions of times, and one hash costs far less than parsing and interning a frame again.
template <class Value>
class TextCache {
 public:
  // `parse(text)` runs once for each distinct text. The result is valid until the next call.
  template <class Parse>
  const Value& get(std::string_view text, Parse parse) {
    const StringId id = texts_.intern(text);
    if (index_of(id) >= values_.size()) values_.resize(texts_.size());
    std::optional<Value>& value = values_[id];
    if (!value) value.emplace(parse(text));
    return *value;
  }

 private:
  StringTable texts_;
  Table<StringId, std::optional<Value>> values_;
};

}  // namespace profscope
