#include "profile/formats/line_reader.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {

std::optional<std::string_view> LineReader::next() {
  std::string_view data = input_.peek(1);
  if (data.empty() || !status_) return std::nullopt;
  const auto longest = static_cast<size_t>(max_length_);
  size_t end = data.find('\n');
  while (end == std::string_view::npos && data.size() <= longest) {
    const size_t searched = data.size();
    data = input_.peek(searched + 1);
    if (data.size() == searched) break;
    end = data.find('\n', searched);
  }
  ++line_number_;
  std::string_view line = data.substr(0, end);
  if (line.size() > longest) {
    status_ = error("{}", over_limit("its length", "max_string_length", max_length_).message);
    return std::nullopt;
  }
  unterminated_ = end == std::string_view::npos;
  input_.skip(std::min(line.size() + 1, data.size()));
  consume_suffix(line, "\r");
  return line;
}

}  // namespace profscope
