// GitHub's Markdown, in which a profile's text stays text: it makes no markup, link or mention.
#pragma once

#include <string>
#include <string_view>

namespace profscope {

// `text` as valid UTF-8 with no control characters, cut off after `most` characters.
std::string one_line(std::string_view text, size_t most = 300);

// These three give one line.
std::string markdown_text(std::string_view text);
std::string markdown_code(std::string_view text);
std::string markdown_code_cell(std::string_view text);  // for a table

// Lines of plain text, and the blank line after them.
std::string markdown_paragraph(std::string_view lines);

}  // namespace profscope
