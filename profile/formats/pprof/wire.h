// Checked reading of protobuf fields. Bad data throws; read_pprof turns that into an Error.
#pragma once

#include <array>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

template <class... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

inline std::string_view describe(const protozero::exception& problem) {
  if (dynamic_cast<const protozero::end_of_buffer_exception*>(&problem) != nullptr) {
    return "a field runs past the end of its message";
  }
  if (dynamic_cast<const protozero::varint_too_long_exception*>(&problem) != nullptr) {
    return "a number is longer than 10 bytes";
  }
  return "a field has an invalid tag";
}

inline constexpr std::string_view kJoinedProfiles =
    "several profiles joined end to end; name them as separate sources";

inline Error corrupt_at(uint64_t offset, std::string_view cause) {
  return fail("byte {}: corrupt profile: {}", offset, cause);
}

// protozero only asserts that a field has the wire type that is asked for.
class Fields {
 public:
  explicit Fields(std::string_view message) : reader_(message.data(), message.size()) {}

  bool next() { return reader_.next(); }
  uint32_t tag() const { return reader_.tag(); }
  void skip() { reader_.skip(); }
  size_t unread() const { return reader_.length(); }
  bool is_number() const { return reader_.wire_type() == protozero::pbf_wire_type::varint; }

  uint64_t number() {
    if (!is_number()) malformed("field {} should be a number", tag());
    return reader_.get_uint64();
  }

  std::string_view bytes() {
    if (reader_.wire_type() != protozero::pbf_wire_type::length_delimited) {
      malformed("field {} should have a length", tag());
    }
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  // A repeated number, packed or not.
  template <class Take>
  void numbers(Take take) {
    if (is_number()) return take(number());
    const std::string_view packed = bytes();
    for (const char *at = packed.data(), *end = at + packed.size(); at < end;) {
      take(protozero::decode_varint(&at, end));
    }
  }

 private:
  protozero::pbf_reader reader_;
};

// A message whose fields up to kLast are all numbers, indexed by field number.
template <uint32_t kLast>
std::array<uint64_t, kLast + 1> read_numbers(std::string_view message) {
  std::array<uint64_t, kLast + 1> numbers{};
  for (Fields fields(message); fields.next();) {
    if (const uint32_t tag = fields.tag(); tag <= kLast) {
      numbers[tag] = fields.number();
    } else {
      fields.skip();
    }
  }
  return numbers;
}

}  // namespace profscope
