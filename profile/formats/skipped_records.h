// The one rule for untidy files. A reader skips the few lines or events that it cannot understand,
// with one warning. It refuses the file if they are most of it, or under -strict.
#pragma once

#include <cstdint>
#include <string_view>

#include "profile/base/result.h"
#include "profile/formats/line_reader.h"
#include "profile/formats/read.h"
#include "profile/model/profile.h"

namespace profscope {

// Input over a limit is not for this class: it stays an error.
class SkippedRecords {
 public:
  // The warning says what the format calls its records, and what was done to them.
  explicit SkippedRecords(const ReadOptions& options, std::string_view plural = "lines",
                          std::string_view verb = "skipped")
      : is_strict_(options.strict), plural_(plural), verb_(verb) {}

  // `problem` gives the place and the cause, as in "line 3: expected a count".
  void add(Error problem);

  // Skips the current line, in the callback of read_lines:
  //   return skipped_.add_line(lines_, unexpected_line("a frame", line));
  // Returns `cause` for an unterminated last line, which read_lines reports as cut off.
  Status add_line(const LineReader& lines, Error cause);

  // Call once, at the end. Adds the warning to `profile`, or refuses the file with the first
  // problem. `total` counts the skipped records too.
  Status report(int64_t total, Profile& profile) const;

 private:
  bool is_strict_;
  std::string_view plural_;
  std::string_view verb_;
  int64_t count_ = 0;
  Error first_;
};

}  // namespace profscope
