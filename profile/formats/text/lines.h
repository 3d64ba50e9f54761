// What the line-based formats share.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/formats/line_reader.h"
#include "profile/model/profile.h"

namespace profscope {

// Removes the first line from `text` and returns it without its ending.
std::string_view take_line(std::string_view& text);

bool is_blank_or_comment(std::string_view line);

// Removes lines from `text` up to the first that is neither blank nor a comment, and returns that.
std::string_view take_content_line(std::string_view& text);

Status check_stack_depth(size_t depth, const Limits& limits);

// Says that the last line has no ending, and whether it was kept.
void note_unterminated_line(const LineReader& lines, bool kept, Profile& profile);

// Calls `Status parse(line)` on each line, and puts the line's number before an error. An
// unterminated last line may be cut off, so there an error is only a note in `profile`.
template <class Parse>
Status read_lines(LineReader& lines, Profile& profile, Parse parse) {
  while (const std::optional<std::string_view> line = lines.next()) {
    const Status parsed = parse(*line);
    if (lines.is_unterminated()) {
      note_unterminated_line(lines, static_cast<bool>(parsed), profile);
    } else if (!parsed) {
      return lines.error("{}", parsed.error().message);
    }
  }
  return lines.status();
}

// "expected EXPECTED, found" and the line in quotes.
Error unexpected_line(std::string_view expected, std::string_view line);

}  // namespace profscope
