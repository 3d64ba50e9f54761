#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profscope {

// Fields at offsets. Whatever lies past the end is empty, or zero.
struct HeaderFields {
  std::string_view bytes;

  HeaderFields part(uint64_t at, uint64_t size = UINT64_MAX) const {
    return {at < bytes.size() ? bytes.substr(at, size) : std::string_view()};
  }
  uint64_t little(uint64_t at, size_t size) const {
    uint64_t value = 0;
    for (int shift = 0; const char byte : part(at, size).bytes) {
      value |= uint64_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return value;
  }
  uint64_t big32(uint64_t at) const {
    return __builtin_bswap32(static_cast<uint32_t>(little(at, 4)));
  }
  std::string_view name(uint64_t at, size_t size) const {
    const std::string_view padded = part(at, size).bytes;
    return padded.substr(0, padded.find('\0'));
  }
};

}  // namespace profscope
