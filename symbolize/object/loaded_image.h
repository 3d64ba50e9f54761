#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "symbolize/object/header_fields.h"

namespace profscope {

// A little-endian binary as it would lie in memory, at the addresses that it was linked at.
struct LoadedImage {
  struct Segment {
    uint64_t address = 0;
    HeaderFields content;
    bool is_writable = false;
  };
  using Pointer = std::pair<uint64_t, uint64_t>;  // its address and its value

  uint64_t word_size = 8;
  std::vector<Segment> segments{};
  std::vector<Pointer> pointers{};  // that the loader writes, sorted; lld leaves them 0 in the file

  // From the address to the end of its segment.
  HeaderFields at(uint64_t address) const {
    for (const Segment& segment : segments) {
      const HeaderFields rest = segment.content.part(address - segment.address);
      if (!rest.bytes.empty()) return rest;
    }
    return {};
  }

  // The word at `index` in the array at `address`.
  uint64_t word(uint64_t address, uint64_t index) const {
    address += index * word_size;
    if (const uint64_t stored = at(address).little(0, word_size)) return stored;
    const auto pointer = std::lower_bound(pointers.begin(), pointers.end(), Pointer(address, 0));
    return pointer != pointers.end() && pointer->first == address ? pointer->second : 0;
  }
};

}  // namespace profscope
