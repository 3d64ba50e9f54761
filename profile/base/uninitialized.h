#pragma once

#include <cstddef>
#include <memory>

namespace profscope {

// std::make_unique_for_overwrite, which the WebAssembly build's library lacks.
template <class Item>
std::unique_ptr<Item[]> uninitialized_array(size_t size) {
  return std::unique_ptr<Item[]>(new Item[size]);
}

}  // namespace profscope
