#include "profile/formats/text/go_labels.h"

#include <cstdint>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

void append_go_rune(std::string& out, uint64_t rune) {
  const int trailing = int{rune >= 0x80} + int{rune >= 0x800} + int{rune >= 0x10000};
  out += static_cast<char>((trailing == 0 ? 0 : 0xff80 >> trailing) | rune >> (6 * trailing));
  for (int left = trailing; left-- > 0;)
    out += static_cast<char>(0x80 | (rune >> (6 * left) & 0x3f));
}

// `text` begins after the backslash.
bool take_go_escape(std::string_view& text, std::string& out) {
  constexpr std::string_view kLetters = "abfnrtv\\\"", kMeanings = "\a\b\f\n\r\t\v\\\"";
  if (text.empty()) return false;
  const char letter = text.front();
  text.remove_prefix(1);
  if (const size_t at = kLetters.find(letter); at != std::string_view::npos) {
    out += kMeanings[at];
    return true;
  }
  const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  const std::optional<uint64_t> code = parse_uint(text.substr(0, digits), 16);
  if (!code || text.size() < digits) return false;
  text.remove_prefix(digits);
  letter == 'x' ? out.push_back(static_cast<char>(*code)) : append_go_rune(out, *code);
  return true;
}

// In quotes, or else up to one of `ends`.
bool take_go_string(std::string_view& text, std::string_view ends, std::string& out) {
  consume_prefix(text, " ");
  if (!consume_prefix(text, "\"")) {
    out = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(out.size());
    return true;
  }
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '"') return true;
    if (next != '\\') {
      out += next;
    } else if (!take_go_escape(text, out)) {
      return false;
    }
  }
  return false;
}

}  // namespace

std::optional<std::vector<GoLabel>> take_go_labels(std::string_view& text) {
  if (!consume_prefix(text, "{")) return std::nullopt;
  std::vector<GoLabel> labels;
  while (!consume_prefix(text, "}")) {
    GoLabel label;
    if (!(labels.empty() || consume_prefix(text, ",")) || !take_go_string(text, ":}", label.key) ||
        !consume_prefix(text, ":") || !take_go_string(text, ",}", label.value)) {
      return std::nullopt;
    }
    labels.push_back(std::move(label));
  }
  return labels;
}

}  // namespace profscope
