#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace profscope {

// An immutable array of integers or IDs. Each is stored as its distance from the smallest, in as
// few bytes as the largest needs, so a column of equal values takes no room.
template <class Value>
class Column {
 public:
  static_assert(std::endian::native == std::endian::little);

  // A hot loop reads through a local copy of this, which the compiler keeps in registers.
  struct Reader {
    const char* bytes;
    size_t width;
    uint64_t mask;
    uint64_t base;

    Value operator[](size_t row) const {
      uint64_t word = 0;
      std::memcpy(&word, bytes + row * width, sizeof word);
      return static_cast<Value>(base + (word & mask));
    }
  };

  Column() : Column(0, Value()) {}
  Column(size_t size, Value value) : bytes_(kWord), size_(size), min_(value), max_(value) {}
  explicit Column(std::span<const Value> values)
      : Column(values.size(), values.empty() ? Value() : values.front()) {
    for (const Value value : values) {
      min_ = std::min(min_, value);
      max_ = std::max(max_, value);
    }
    const auto base = static_cast<uint64_t>(min_);
    width_ = (64 - std::countl_zero(static_cast<uint64_t>(max_) - base) + 7) / 8;
    if (width_ == 0) return;
    // Rows are written and read as whole words, so the last one needs room after it.
    bytes_ = std::vector<char>(size_ * width_ + kWord);
    char* out = bytes_.data();
    for (const size_t width = width_; const Value value : values) {
      const uint64_t word = static_cast<uint64_t>(value) - base;
      std::memcpy(out, &word, kWord);
      out += width;
    }
  }

  Reader reader() const {
    const uint64_t mask = width_ == kWord ? UINT64_MAX : (uint64_t{1} << 8 * width_) - 1;
    return {bytes_.data(), width_, mask, static_cast<uint64_t>(min_)};
  }
  Value operator[](size_t row) const { return reader()[row]; }
  size_t size() const { return size_; }
  size_t bytes() const { return bytes_.size(); }
  Value min() const { return min_; }
  Value max() const { return max_; }
  bool is_constant() const { return width_ == 0; }

  std::vector<Value> to_vector() const {
    std::vector<Value> values(size_);
    const Reader from = reader();
    for (size_t row = 0; row < values.size(); ++row) values[row] = from[row];
    return values;
  }

  // A column of change(value, row).
  template <class Change>
  Column map(Change change) const {
    std::vector<Value> values = to_vector();
    for (size_t row = 0; row < values.size(); ++row) values[row] = change(values[row], row);
    return Column(values);
  }

 private:
  static constexpr size_t kWord = sizeof(uint64_t);

  std::vector<char> bytes_;
  size_t size_ = 0;
  size_t width_ = 0;
  Value min_;
  Value max_;
};

}  // namespace profscope
