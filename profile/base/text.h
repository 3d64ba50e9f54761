// Small operations on text that the standard library lacks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profscope {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trim(std::string_view text);
// Removes `prefix` or `suffix` from `text` and says whether it was there.
bool consume_prefix(std::string_view& text, std::string_view prefix);
bool consume_suffix(std::string_view& text, std::string_view suffix);

// Keeps empty pieces: "a,,b" has three, and "" has one.
std::vector<std::string_view> split(std::string_view text, char separator);
// The pieces between runs of white space.
std::vector<std::string_view> split_fields(std::string_view text);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string to_lower(std::string_view text);
bool contains_ignoring_case(std::string_view text, std::string_view part);

// Each parses the whole text. Base 16 accepts a leading 0x.
std::optional<int64_t> parse_int(std::string_view text);
std::optional<uint64_t> parse_uint(std::string_view text, int base = 10);
std::optional<double> parse_double(std::string_view text);  // finite only

// Paths with forward slashes, as text: neither touches the file system.
std::string_view base_name(std::string_view path);
std::string clean_path(std::string_view path);

// The length of the valid UTF-8 sequence that begins the non-empty `text`, or 0.
size_t utf8_sequence_length(std::string_view text);
bool is_valid_utf8(std::string_view text);
// `text` in quotes for a message: control characters escaped, cut off when long.
std::string quote(std::string_view text);

}  // namespace profscope
