#include "profile/formats/base64.h"

#include <array>
#include <cstdint>

#include "profile/base/text.h"

namespace profscope {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::array<int8_t, 256> kBase64Values = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  int8_t next = 0;
  for (const char digit : kBase64Digits) values[static_cast<uint8_t>(digit)] = next++;
  return values;
}();

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  size_t at = 0;
  uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<uint8_t>(byte);
    for (count += 8; count >= 6; count -= 6) text[at++] = kBase64Digits[bits >> (count - 6) & 63];
  }
  if (count > 0) text[at] = kBase64Digits[bits << (6 - count) & 63];
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  uint32_t bits = 0;
  int count = 0;
  for (const char digit : text) {
    const int8_t value = kBase64Values[static_cast<uint8_t>(digit)];
    if (value < 0) {
      if (digit == '=' || is_space(digit)) continue;
      return std::nullopt;
    }
    bits = bits << 6 | static_cast<uint8_t>(value);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace profscope
