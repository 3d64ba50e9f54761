#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "profile/base/uninitialized.h"

namespace profscope {

// Holds many short arrays in a few blocks. An array never moves, even when the store does.
template <class Item>
class SpanStore {
 public:
  // Room for `size` items, which the caller fills.
  std::span<Item> add(size_t size) {
    constexpr size_t kBlockSize = size_t{1} << 14;
    if (size > room_.size()) {
      const size_t block_size = std::max(kBlockSize, size);
      room_ = {blocks_.emplace_back(uninitialized_array<Item>(block_size)).get(), block_size};
    }
    const std::span<Item> added = room_.first(size);
    room_ = room_.subspan(size);
    return added;
  }

 private:
  std::vector<std::unique_ptr<Item[]>> blocks_;
  std::span<Item> room_;
};

}  // namespace profscope
