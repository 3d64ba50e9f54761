// Locations as the file has them, waiting for the functions and mappings that they refer to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace profscope {

struct RawLocation {
  uint64_t id = 0;
  uint64_t mapping_id = 0;
  uint64_t address = 0;
  uint32_t line_count = 0;
  bool is_folded = false;
};

struct RawLine {
  uint64_t function_id = 0;
  uint64_t line = 0;
  uint64_t column = 0;
};

// Four bytes for each number, unless it needs more.
class NumberQueue {
 public:
  void push(uint64_t number) {
    if (number >= kWide) {
      words_.push_back(kWide);
      words_.push_back(static_cast<uint32_t>(number >> 32));
    }
    words_.push_back(static_cast<uint32_t>(number));
  }

  uint64_t pop() {
    const uint64_t word = words_[next_++];
    if (word != kWide) return word;
    next_ += 2;
    return uint64_t{words_[next_ - 2]} << 32 | words_[next_ - 1];
  }

 private:
  static constexpr uint32_t kWide = UINT32_MAX;

  std::vector<uint32_t> words_;
  size_t next_ = 0;
};

// First in, first out. They are kept small because they and the resolved tables are held at once,
// at the peak of a load's memory.
class RawLocations {
 public:
  void push(const RawLocation& row) {
    for (const uint64_t number : {row.id, row.mapping_id, row.address,
                                  uint64_t{row.line_count} * 2 + (row.is_folded ? 1 : 0)}) {
      locations_.push(number);
    }
    ++location_count_;
  }
  void push(const RawLine& row) {
    for (const uint64_t number : {row.function_id, row.line, row.column}) lines_.push(number);
    ++line_count_;
  }

  RawLocation pop_location() {
    RawLocation row{locations_.pop(), locations_.pop(), locations_.pop()};
    const uint64_t rest = locations_.pop();
    row.line_count = static_cast<uint32_t>(rest / 2);
    row.is_folded = rest % 2 != 0;
    return row;
  }
  RawLine pop_line() { return {lines_.pop(), lines_.pop(), lines_.pop()}; }

  // Of all that were pushed.
  size_t location_count() const { return location_count_; }
  size_t line_count() const { return line_count_; }

 private:
  NumberQueue locations_;
  NumberQueue lines_;
  size_t location_count_ = 0;
  size_t line_count_ = 0;
};

}  // namespace profscope
