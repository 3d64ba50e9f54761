#include "profile/formats/jfr/bytes.h"

#include <cwchar>
#include <locale>

namespace profscope::jfr {
namespace {

// Up to the first surrogate that has no partner.
std::string to_utf8(std::u16string_view text) {
  using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  std::u8string out(text.size() * 3, 0);
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  std::use_facet<Converter>(std::locale::classic())
      .out(state, text.data(), text.data() + text.size(), read, out.data(), out.data() + out.size(),
           written);
  return {out.data(), written};
}

// The JVM writes a character above U+FFFF as its two surrogates, in three bytes each.
std::string from_jvm_utf8(std::string_view text) {
  if (text.find('\xED') == std::string_view::npos) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const auto unit_at = [&](size_t at) {
      return static_cast<char16_t>(0xD000 | (text[at + 1] & 0x3F) << 6 | (text[at + 2] & 0x3F));
    };
    const bool is_pair = text.size() >= 6 && text[0] == '\xED' && (text[1] & 0xF0) == 0xA0;
    if (is_pair) {
      out += to_utf8(std::u16string{unit_at(0), unit_at(3)});
    } else {
      out += text.front();
    }
    text.remove_prefix(is_pair ? 6 : 1);
  }
  return out;
}

}  // namespace

uint64_t Bytes::long_varint() {
  uint64_t number = 0;
  for (int shift = 0; shift < 56; shift += 7) {
    const uint64_t next = byte();
    number |= (next & 0x7F) << shift;
    if (next < 0x80) return number;
  }
  return number | uint64_t{byte()} << 56;
}

std::string Bytes::string() {
  const uint8_t encoding = rest_.empty() ? 0 : rest_.front();
  if (encoding != kUtf8 && encoding != kUtf16 && encoding != kLatin1) {
    skip_string();
    return {};
  }
  byte();
  const uint64_t length = count();
  if (encoding == kUtf8) return from_jvm_utf8(take(length));
  std::u16string text(length, 0);
  for (char16_t& unit : text) unit = static_cast<char16_t>(encoding == kUtf16 ? varint() : byte());
  return to_utf8(text);
}

void Bytes::skip_string() {
  const uint8_t encoding = byte();
  if (encoding == kConstant) {
    varint();
  } else if (encoding == kUtf16) {
    for (uint64_t left = count(); left > 0; --left) varint();
  } else if (encoding == kUtf8 || encoding == kLatin1) {
    take(varint());
  } else if (encoding > kLatin1) {
    give_up();
  }
}

}  // namespace profscope::jfr
