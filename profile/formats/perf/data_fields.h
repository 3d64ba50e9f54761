#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace profscope {

// Reads the fields of a perf.data structure in order, in this machine's byte order. Past the end
// each is zero or empty, so one look at is_whole() afterwards checks them all.
class PerfFields {
 public:
  explicit PerfFields(std::string_view bytes) : rest_(bytes) {}

  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }

  std::string_view bytes(uint64_t count, size_t item_size = 1) {
    if (count > rest_.size() / item_size) {
      is_whole_ = false;
      return rest_ = {};
    }
    const std::string_view taken(rest_.data(), count * item_size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view words(uint64_t count) { return bytes(count, sizeof(uint64_t)); }
  // The rest, up to its first zero byte.
  std::string_view text() const { return rest_.substr(0, rest_.find('\0')); }

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  bool is_whole() const { return is_whole_; }

 private:
  template <class Number>
  Number number() {
    Number value = 0;
    const std::string_view taken = bytes(sizeof value);
    if (!taken.empty()) std::memcpy(&value, taken.data(), sizeof value);
    return value;
  }

  std::string_view rest_;
  bool is_whole_ = true;
};

}  // namespace profscope
