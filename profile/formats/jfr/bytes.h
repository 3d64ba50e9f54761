// The numbers and strings of a JFR file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profscope::jfr {

// Past the end it reads zeros, and is no longer whole. So a caller checks once, afterwards.
class Bytes {
 public:
  // The first byte of a string.
  enum Encoding : uint8_t { kNull, kEmpty, kConstant, kUtf8, kUtf16, kLatin1 };

  explicit Bytes(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(uint64_t size) {
    if (size > rest_.size()) give_up();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint8_t byte() {
    if (rest_.empty()) {
      is_whole_ = false;
      return 0;
    }
    const uint8_t next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  uint64_t big_endian(int size) {
    uint64_t number = 0;
    while (size-- > 0) number = number << 8 | byte();
    return number;
  }

  // Seven bits to a byte, the lowest first, except that a ninth byte has eight.
  uint64_t varint() {
    const bool is_one_byte = !rest_.empty() && static_cast<uint8_t>(rest_.front()) < 0x80;
    return is_one_byte ? byte() : long_varint();
  }

  // The length of a list, each of whose items takes a byte or more.
  uint64_t count() {
    const uint64_t claimed = varint();
    if (claimed > rest_.size()) give_up();
    return is_whole_ ? claimed : 0;
  }

  // In UTF-8. A string of the constant pool reads as empty.
  std::string string();
  void skip_string();

  void give_up() {
    rest_.remove_prefix(rest_.size());
    is_whole_ = false;
  }
  bool is_whole() const { return is_whole_; }
  std::string_view rest() const { return rest_; }

 private:
  // Apart, so that the common case is small enough to be inlined.
  [[gnu::noinline]] uint64_t long_varint();

  std::string_view rest_;
  bool is_whole_ = true;
};

}  // namespace profscope::jfr
