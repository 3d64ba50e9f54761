#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "profile/base/limits.h"
#include "profile/base/result.h"
#include "profile/formats/input.h"

namespace profscope {

// Splits an input at LF or CRLF.
class LineReader {
 public:
  LineReader(Input& input, const Limits& limits)
      : input_(input), max_length_(limits.max_string_length) {}

  // The next line without its ending, valid until the next call. Nothing at the end, or at a line
  // over the limit: check status() after the loop.
  std::optional<std::string_view> next();

  // What is buffered after that line, for a reader that knows several lines at one glance.
  std::string_view ahead() { return input_.peek(0); }
  void skip(size_t bytes, size_t lines) {
    input_.skip(bytes);
    line_number_ += static_cast<int64_t>(lines);
  }

  int64_t line_number() const { return line_number_; }
  // Whether the last line returned had no ending, and so may be cut off.
  bool is_unterminated() const { return unterminated_; }
  const Status& status() const { return status_; }

  // "line 12: " and the message.
  template <class... Args>
  Error error(fmt::format_string<Args...> format, Args&&... args) const {
    return fail("line {}: {}", line_number_, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  Input& input_;
  int64_t max_length_;
  int64_t line_number_ = 0;
  bool unterminated_ = false;
  Status status_;
};

}  // namespace profscope
