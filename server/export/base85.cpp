#include "server/export/base85.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace profscope {

std::string encode_base85(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 4) {
    const std::string_view group = bytes.substr(at, 4);
    uint32_t number = 0;
    for (size_t i = 0; i < 4; ++i) {
      number = (number << 8U) | (i < group.size() ? static_cast<uint8_t>(group[i]) : 0U);
    }
    std::array<char, 5> digits{};
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, number /= 85) {
      const auto character = static_cast<char>('(' + number % 85);
      *digit = character == '<' ? '~' : character;
    }
    text.append(digits.data(), group.size() + 1);
  }
  return text;
}

}  // namespace profscope
