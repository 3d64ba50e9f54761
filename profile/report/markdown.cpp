#include "profile/report/markdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "profile/base/text.h"

namespace profscope {

std::string one_line(std::string_view text, size_t most) {
  std::string out;
  for (; !text.empty() && most > 0; --most) {
    const size_t length = utf8_sequence_length(text);
    const auto first = static_cast<uint8_t>(text[0]);
    const bool is_control = first < 0x20 || first == 0x7F ||
                            (first == 0xC2 && length == 2 && static_cast<uint8_t>(text[1]) < 0xA0);
    out += is_space(text[0]) ? " " : length == 0 || is_control ? "�" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return text.empty() ? out : out + "…";
}

std::string markdown_text(std::string_view text) {
  const std::string line = one_line(trim(text), SIZE_MAX);
  std::string out;
  for (size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = std::string_view(line).substr(at);
    const bool begins_link = rest.starts_with("://") || (rest[0] == '.' && out.ends_with("www"));
    // A number or a sign that stands alone at the start would begin a list; "=" or "--" a heading.
    const bool begins_block = line.find_first_not_of("0123456789") == at &&
                              contains("-+=.)", rest.substr(0, 1)) &&
                              (rest.size() == 1 || !is_digit(rest[1]));
    if (begins_link || begins_block || contains("\\`*_[]<|~&$#", rest.substr(0, 1)) ||
        (at == 0 && rest[0] == '>'))
      out += '\\';
    out += rest[0];
    // GitHub finds mentions and issues in the rendered text, where a backslash no longer helps.
    if (rest[0] == '@' || rest[0] == '#') out += "&#8203;";
  }
  return out;
}

std::string markdown_code(std::string_view text) {
  const std::string line = one_line(trim(text));
  if (line.empty()) return "";
  std::string fence = "`";
  while (contains(line, fence)) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string markdown_code_cell(std::string_view text) {
  std::string cell;
  for (const char c : markdown_code(text)) {
    // Renderers differ on whether a bar after two backslashes ends the cell.
    if (c == '|') cell += cell.ends_with('\\') ? "\u200B\\" : "\\";
    cell += c;
  }
  return cell;
}

std::string markdown_paragraph(std::string_view lines) {
  std::vector<std::string> escaped;
  for (const std::string_view line : split(lines, '\n')) {
    if (!trim(line).empty()) escaped.push_back(markdown_text(line));
  }
  return escaped.empty() ? "" : join(escaped, "\\\n") + "\n\n";
}

}  // namespace profscope
