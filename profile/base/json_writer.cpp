#include "profile/base/json_writer.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <iterator>

#include "profile/base/escape.h"

namespace profscope {

JsonWriter& JsonWriter::key(std::string_view name) {
  write_string(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

void JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
}

void JsonWriter::separate() {
  if (needs_comma_) out_ += ',';
  needs_comma_ = true;
}

void JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  needs_comma_ = false;
}

void JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
}

void JsonWriter::write_integer(int64_t number) {
  char digits[20];
  const char* end = std::to_chars(std::begin(digits), std::end(digits), number).ptr;
  raw({digits, static_cast<size_t>(end - digits)});
}

void JsonWriter::write_number(double number) {
  raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

void JsonWriter::write_string(std::string_view text) {
  separate();
  append_json_string(out_, text);
}

}  // namespace profscope
