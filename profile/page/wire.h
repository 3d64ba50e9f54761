// The two directions of the page's encoding. They have one interface, so that codec.cpp lists each
// struct's fields once. Integers are varints, zigzagged if signed; lists begin with their length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "profile/base/result.h"
#include "profile/base/table.h"

namespace profscope {

class WireWriter {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    (field(fields), ...);
  }
  template <class Enum>
  void choice(Enum value, Enum /*last*/) {
    number(static_cast<uint64_t>(value));
  }
  template <class Id, class Target>
  void id(Id value, const Target&) {
    number(index_of(value));
  }
  template <class Id, class Target>
  void optional_id(Id value, const Target&) {
    number(static_cast<uint32_t>(index_of(value) + 1));  // kNone becomes 0
  }
  // For columns that mostly rise in small steps.
  template <class Integer>
  void delta(Integer value, uint64_t& previous) {
    field(static_cast<int64_t>(static_cast<uint64_t>(value) - previous));
    previous = static_cast<uint64_t>(value);
  }
  template <class Rows, class Fields>
  void rows(const Rows& list, Fields fields) {
    number(list.size());
    for (const auto& row : list) fields(row);
  }
  void check(bool, std::string_view) {}

  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  std::string take() { return std::move(bytes_); }

 private:
  template <class Field>
  void field(const Field& value) {
    if constexpr (std::is_signed_v<Field>) {
      number((static_cast<uint64_t>(value) << 1) ^ (value < 0 ? UINT64_MAX : 0));
    } else if constexpr (std::is_unsigned_v<Field>) {
      number(value);
    } else {
      number(value.size());
      bytes_ += value;
    }
  }

  std::string bytes_;
};

// After the first failure it reads only zeros, so callers check status() once, at the end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : bytes_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (field(fields), ...);
  }
  template <class Enum>
  void choice(Enum& value, Enum last) {
    value = static_cast<Enum>(below(static_cast<uint64_t>(last) + 1, "an unknown kind"));
  }
  template <class Id, class Target>
  void id(Id& value, const Target& table) {
    value = static_cast<Id>(below(table.size(), "a dangling ID"));
  }
  template <class Id, class Target>
  void optional_id(Id& value, const Target& table) {
    value = static_cast<Id>(static_cast<uint32_t>(below(table.size() + 1, "a dangling ID") - 1));
  }
  template <class Integer>
  void delta(Integer& value, uint64_t& previous) {
    int64_t step = 0;
    field(step);
    previous += static_cast<uint64_t>(step);
    value = static_cast<Integer>(previous);
  }
  template <class List, class Fields>
  void rows(List& list, Fields fields) {
    repeat([&] {
      list.push_back({});
      fields(list[list.size() - 1]);
    });
  }
  template <class Id, class Row, class Storage, class Fields>
  void rows(Table<Id, Row, Storage>& table, Fields fields) {
    repeat([&] { fields(table[table.add({})]); });
  }
  // Reads a length, and then that many items. Each takes at least a byte.
  template <class ReadItem>
  void repeat(ReadItem read_item) {
    for (uint64_t left = number(); left > 0 && status_; --left) read_item();
  }
  void check(bool holds, std::string_view problem) {
    if (holds || !status_) return;
    status_ = fail("{} at byte {}", problem, at_);
    at_ = bytes_.size();
  }

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && at_ < bytes_.size(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_[at_++]);
      value |= static_cast<uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    check(false, at_end() ? "the data is cut off" : "a number that is too long");
    return 0;
  }
  bool at_end() const { return at_ == bytes_.size(); }
  const Status& status() const { return status_; }

 private:
  uint64_t below(uint64_t limit, std::string_view problem) {
    const uint64_t value = number();
    if (value < limit) return value;
    check(false, problem);
    return 0;
  }

  template <class Field>
  void field(Field& value) {
    const uint64_t raw = number();
    if constexpr (std::is_integral_v<Field>) {
      check(raw <= kMaxRaw<Field>, "a number that is too large");
      value = static_cast<Field>(std::is_signed_v<Field> ? (raw >> 1) ^ (0 - (raw & 1)) : raw);
    } else {
      check(raw <= bytes_.size() - at_, "the data is cut off");
      value = bytes_.substr(at_, status_ ? static_cast<size_t>(raw) : 0);
      at_ += value.size();
    }
  }

  template <class Integer>
  static constexpr uint64_t kMaxRaw = UINT64_MAX >> (64 - std::numeric_limits<Integer>::digits -
                                                     std::is_signed_v<Integer>);

  std::string_view bytes_;
  size_t at_ = 0;
  Status status_;
};

}  // namespace profscope
