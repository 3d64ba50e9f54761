// Keeps a profile's text text, in each language that it is written into.
#pragma once

#include <string>
#include <string_view>

namespace profscope {

// For element content and quoted attributes of HTML and SVG. Invalid UTF-8 and the control
// characters that XML forbids become U+FFFD.
std::string escape_markup(std::string_view text);

// One cell of text, quoted where needed. A cell that a spreadsheet would run as a formula gets a
// leading apostrophe, so write numbers directly.
std::string csv_cell(std::string_view text);

// Appends a quoted JSON string that is also safe inside <script>. Invalid UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

// `text` as a regular expression that matches it literally.
std::string escape_pattern(std::string_view text);

}  // namespace profscope
