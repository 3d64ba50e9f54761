#include "profile/base/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "profile/base/text.h"

namespace profscope {
namespace {

constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

// Moves the first character of `text` to `out`, replacing it if it is not valid.
void move_character(std::string_view& text, std::string& out) {
  const size_t length = utf8_sequence_length(text);
  out += length == 0 ? kReplacementCharacter : text.substr(0, length);
  text.remove_prefix(std::max<size_t>(length, 1));
}

std::string_view markup_entity(char c) {
  switch (c) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    case '\'':
      return "&#39;";
    default:
      const bool forbidden = static_cast<uint8_t>(c) < 0x20 && c != '\n' && c != '\t' && c != '\r';
      return forbidden ? kReplacementCharacter : "";
  }
}

constexpr auto kPlainInJson = [] {
  std::array<bool, 256> plain{};
  for (size_t c = 0x20; c < 0x80; ++c) plain[c] = c != '"' && c != '\\' && c != '<';
  return plain;
}();

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (consume_prefix(text, "\xEF\xBF\xBE") || consume_prefix(text, "\xEF\xBF\xBF")) {
      out += kReplacementCharacter;
    } else if (const std::string_view entity = markup_entity(text[0]); !entity.empty()) {
      out += entity;
      text.remove_prefix(1);
    } else {
      move_character(text, out);
    }
  }
  return out;
}

std::string csv_cell(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  const bool formula =
      first != std::string_view::npos && contains("=+-@\t\r\n", text.substr(first, 1));
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  std::string cell = quoted ? "\"" : "";
  if (formula) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return quoted ? cell + '"' : cell;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    size_t plain = 0;
    while (plain < text.size() && kPlainInJson[static_cast<uint8_t>(text[plain])]) ++plain;
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const auto c = static_cast<uint8_t>(text[0]);
    if (c >= 0x80) {
      move_character(text, out);
      continue;
    }
    if (c == '"' || c == '\\' || c == '\n') {
      out += {'\\', c == '\n' ? 'n' : text[0]};
    } else {
      out += fmt::format("\\u{:04x}", c);
    }
    text.remove_prefix(1);
  }
  out += '"';
}

std::string escape_pattern(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (contains("\\.+*?()|[]{}^$", {&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace profscope
