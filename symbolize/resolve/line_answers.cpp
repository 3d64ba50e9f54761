#include "symbolize/resolve/line_answers.h"

#include <algorithm>

#include "profile/base/text.h"

namespace profscope {
namespace {

StringId known_text(StringTable& strings, std::string_view text) {
  return strings.intern(text == "??" ? "" : text);
}

// A function's name, and then its indented fields.
void read_llvm_line(std::string_view line, StringTable& strings, ResolvedFrames& frames) {
  if (line.empty()) return;
  if (!consume_prefix(line, "  ")) return frames.push_back({known_text(strings, line)});
  if (frames.empty()) return;
  ResolvedFrame& frame = frames.back();
  if (consume_prefix(line, "Filename: ")) {
    frame.file = known_text(strings, line);
  } else if (consume_prefix(line, "Function start filename: ")) {
    frame.starts_elsewhere = line != strings[frame.file];
  } else if (consume_prefix(line, "Line: ")) {
    frame.line = parse_int(line).value_or(0);
  } else if (consume_prefix(line, "Column: ")) {
    frame.column = parse_int(line).value_or(0);
  } else if (consume_prefix(line, "Function start line: ")) {
    frame.start_line = frame.starts_elsewhere ? 0 : parse_int(line).value_or(0);
  }
}

// A function's name, and then "FILE:LINE", perhaps with " (discriminator 2)".
void read_addr2line_line(std::string_view line, size_t index, StringTable& strings,
                         ResolvedFrames& frames) {
  if (index % 2 == 0) return frames.push_back({known_text(strings, line)});
  const size_t colon = std::min(line.rfind(':'), line.size());
  frames.back().file = known_text(strings, line.substr(0, colon));
  const std::string_view number = line.substr(std::min(colon + 1, line.size()));
  frames.back().line = parse_int(number.substr(0, number.find(' '))).value_or(0);
}

}  // namespace

void LineAnswerParser::feed(std::string_view output) {
  pending_ += output;
  size_t start = 0;
  for (size_t end = 0; (end = pending_.find('\n', start)) != std::string::npos; start = end + 1) {
    take_line(std::string_view(pending_).substr(start, end - start));
  }
  pending_.erase(0, start);
}

void LineAnswerParser::take_line(std::string_view line) {
  if (begun_ < addresses_.size() && line.starts_with("0x") &&
      parse_uint(line, 16) == static_cast<uint64_t>(addresses_[begun_])) {
    answers_.frames.emplace_back();
    ++begun_;
    line_index_ = 0;
  } else if (begun_ > 0 && dialect_ == LineDialect::kLlvmSymbolizer) {
    read_llvm_line(line, answers_.strings, answers_.frames.back());
  } else if (begun_ > 0) {
    read_addr2line_line(line, line_index_++, answers_.strings, answers_.frames.back());
  }
}

}  // namespace profscope
