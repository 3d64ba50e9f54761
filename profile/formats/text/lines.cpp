#include "profile/formats/text/lines.h"

#include <algorithm>
#include <utility>

#include "profile/base/text.h"

namespace profscope {

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  consume_suffix(line, "\r");
  return line;
}

bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.front() == '#';
}

std::string_view take_content_line(std::string_view& text) {
  while (!text.empty()) {
    if (const std::string_view line = take_line(text); !is_blank_or_comment(line)) return line;
  }
  return {};
}

Status check_stack_depth(size_t depth, const Limits& limits) {
  if (std::cmp_less_equal(depth, limits.max_stack_depth)) return {};
  return over_limit("the depth of a stack", "max_stack_depth", limits.max_stack_depth);
}

void note_unterminated_line(const LineReader& lines, bool kept, Profile& profile) {
  profile.notes.push_back(
      fmt::format("line {} {}", lines.line_number(),
                  kept ? "has no line ending, so it may be cut off; it was kept"
                       : "has no line ending and seems to be cut off; its record was left out"));
}

Error unexpected_line(std::string_view expected, std::string_view line) {
  return fail("expected {}, found {}", expected, quote(trim(line)));
}

}  // namespace profscope
