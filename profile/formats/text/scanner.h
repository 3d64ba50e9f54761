#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <system_error>

#include "profile/base/text.h"

namespace profscope {

// Reads a line from left to right. Each step passes over leading white space and says whether it
// matched, so a grammar is a chain: `scan.number(count) && scan.literal("@")`.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool literal(std::string_view text) {
    skip_spaces();
    return consume_prefix(rest_, text);
  }
  bool number(int64_t& value) {
    skip_spaces();
    return digits(value, 10);
  }
  // With or without 0x.
  bool hex(uint64_t& value) {
    literal("0x");
    return digits(value, 16);
  }
  // Up to the next white space; empty at the end.
  std::string_view word() {
    skip_spaces();
    size_t size = 0;
    while (size < rest_.size() && !is_space(rest_[size])) ++size;
    const std::string_view result = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return result;
  }

  bool at_word_end() const { return rest_.empty() || is_space(rest_.front()); }
  bool at_end() const { return rest().empty(); }
  std::string_view rest() const { return trim(rest_); }

 private:
  void skip_spaces() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  }

  template <class Integer>
  bool digits(Integer& value, int base) {
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) return false;
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return true;
  }

  std::string_view rest_;
};

// Removes the last word from `text`, with the white space around it, and returns it.
inline std::string_view take_last_word(std::string_view& text) {
  text = trim(text);
  size_t start = text.size();
  while (start > 0 && !is_space(text[start - 1])) --start;
  const std::string_view word = text.substr(start);
  text = trim(text.substr(0, start));
  return word;
}

// Removes ":12" from the end of `text` and stores the number.
inline bool take_line_number(std::string_view& text, int64_t& line) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  Scanner scan(text.substr(colon + 1));
  if (!scan.number(line) || !scan.at_end()) return false;
  text = text.substr(0, colon);
  return true;
}

// Where the bracket opens that the last character of `text` closes, or npos.
inline size_t find_last_group(std::string_view text) {
  if (!text.ends_with(')')) return std::string_view::npos;
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

}  // namespace profscope
