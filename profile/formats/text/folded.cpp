// Folded stacks: "main;parse;memcpy 30", or "main;parse 30 45" for before and after.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"
#include "profile/formats/text/text_cache.h"
#include "profile/model/builder.h"
#include "profile/model/edit.h"

namespace profscope {
namespace {

constexpr int kFoldedDecimals = 3;
constexpr int64_t kFoldedScale = 1000;

struct FoldedCount {
  int64_t whole = 0;
  int64_t thousandths = 0;  // with the sign of the count
  bool is_rounded = false;
};

std::optional<FoldedCount> parse_folded_count(std::string_view word) {
  if (word.starts_with('[') && word.ends_with(']')) word = word.substr(1, word.size() - 2);
  if (const std::optional<int64_t> whole = parse_int(word)) return FoldedCount{*whole};
  const std::optional<double> number = parse_double(word);
  if (!number || std::abs(*number) >= 0x1p63) return std::nullopt;
  double whole = 0;
  const double thousandths = std::modf(*number, &whole) * kFoldedScale;
  return FoldedCount{static_cast<int64_t>(whole), std::llround(thousandths),
                     std::abs(thousandths - std::round(thousandths)) > 1e-3};
}

// Removes the count from the end of `line`. A banner such as "Samples: 500" has none.
std::optional<FoldedCount> take_folded_count(std::string_view& line) {
  const std::string_view word = take_last_word(line);
  if (line.ends_with(':') && !contains(line, ";")) return std::nullopt;
  return parse_folded_count(word);
}

// The numbers that follow a stack, up to three.
int count_folded_columns(std::string_view line) {
  int columns = 0;
  while (columns < 3 && take_folded_count(line) && !line.empty()) ++columns;
  return columns;
}

// A frame's name may begin with #.
bool is_folded_filler(std::string_view line) {
  return is_blank_or_comment(line) &&
         (trim(line).starts_with("# ") || count_folded_columns(line) == 0);
}

// A name may end in a number, so one line with a single count settles it. An unterminated last
// line may have lost a column, and has a say only if it is alone.
bool has_two_folded_columns(std::string_view text) {
  bool seen = false;
  while (!text.empty() && (!seen || contains(text, "\n"))) {
    const std::string_view line = take_line(text);
    if (is_folded_filler(line)) continue;
    const int columns = count_folded_columns(line);
    if (columns == 1) return false;
    seen |= columns > 1;
  }
  return seen;
}

// py-spy writes "name (app.py:3)", or "name (app.py)" under --nolineno.
LocationId folded_frame(ProfileBuilder& builder, std::string_view text) {
  const size_t bracket = find_last_group(text);
  if (bracket == std::string_view::npos || !text.substr(0, bracket).ends_with(' ')) {
    return builder.frame(text);
  }
  std::string_view file = text.substr(bracket + 1, text.size() - bracket - 2);
  int64_t line = 0;
  const bool has_line = take_line_number(file, line) && line >= 0;
  // Neither a time, nor an IP address and port, nor a line and column.
  const bool is_place = has_line ? !file.empty() && !is_digit(file.back()) : text.ends_with(".py)");
  return is_place ? builder.frame(trim(text.substr(0, bracket)), file, line) : builder.frame(text);
}

class FoldedReader {
 public:
  FoldedReader(Input& input, const ReadOptions& options, bool is_comparison)
      : lines_(input, options.limits),
        limits_(options.limits),
        skipped_(options),
        is_comparison_(is_comparison) {
    builder_.add_sample_type({"samples", "count"});
    if (is_comparison) before_run_ = builder_.profile().runs.add({"", Side::kBefore});
  }

  Result<Profile> read() && {
    TRY(read_lines(lines_, builder_.profile(),
                   [&](std::string_view line) { return add_line(line); }));
    TRY(skipped_.report(record_count_, builder_.profile()));
    if (is_comparison_) {
      builder_.profile().notes.emplace_back(
          "each line ends in two numbers, so it was read as a comparison of before and after; "
          "with -format=folded, only the last number is a count");
    }
    if (rounded_) builder_.profile().notes.emplace_back("counts were rounded to three places");
    return std::move(builder_).finish();
  }

 private:
  Status add_line(std::string_view line) {
    if (is_folded_filler(line)) return {};
    ++record_count_;
    std::string_view frames = line;
    const std::optional<FoldedCount> count = take_folded_count(frames);
    // Some profilers write " 12" for the samples that had no stack.
    if (!count || (frames.empty() && !is_space(line.front()))) {
      return skip("a stack and a count, as in \"main;parse 30\"", line);
    }
    const auto before = is_comparison_ ? take_folded_count(frames) : FoldedCount{};
    if (!before) return skip("a stack and two counts, as on the other lines", line);
    TRY(read_stack(frames));
    TRY(add_sample(*before, before_run_));
    return add_sample(*count, RunId::kFirst);
  }

  Status skip(std::string_view expected, std::string_view line) {
    return skipped_.add_line(lines_, unexpected_line(expected, line));
  }

  Status read_stack(std::string_view frames) {
    stack_.clear();
    while (!frames.empty()) {
      const std::string_view text = frames.substr(0, frames.find(';'));
      frames.remove_prefix(std::min(frames.size(), text.size() + 1));
      const LocationId frame = locations_.get(text, [&](std::string_view) {
        return trim(text).empty() ? kNone<LocationId> : folded_frame(builder_, trim(text));
      });
      if (frame != kNone<LocationId>) stack_.push_back(frame);
    }
    std::reverse(stack_.begin(), stack_.end());
    return check_stack_depth(stack_.size(), limits_);
  }

  Status add_sample(FoldedCount count, RunId run) {
    rounded_ |= count.is_rounded;
    if (count.thousandths != 0 && scale_ == 1) TRY(switch_to_fixed_point());
    int64_t value = 0;
    if (__builtin_mul_overflow(count.whole, scale_, &value) ||
        __builtin_add_overflow(value, count.thousandths, &value)) {
      return fail("the count overflows 64 bits");
    }
    if (value != 0)
      builder_.add_sample({.stack = builder_.stack(stack_), .run = run}, std::array{value});
    return {};
  }

  Status switch_to_fixed_point() {
    Profile profile = std::move(builder_).finish();
    Status scaled = scale_values(profile, std::array{static_cast<double>(kFoldedScale)});
    if (scaled) {
      profile.sample_types.front().decimals = kFoldedDecimals;
      scale_ = kFoldedScale;
    }
    builder_ = ProfileBuilder(std::move(profile));
    return scaled;
  }

  LineReader lines_;
  const Limits& limits_;
  SkippedRecords skipped_;
  int64_t record_count_ = 0;
  bool is_comparison_;
  ProfileBuilder builder_;
  TextCache<LocationId> locations_;
  std::vector<LocationId> stack_;
  RunId before_run_{};
  int64_t scale_ = 1;
  bool rounded_ = false;
};

struct FoldedLineKinds {
  int stacks = 0;         // with a semicolon and a count
  int single_frames = 0;  // with only a count
  int others = 0;
};

FoldedLineKinds count_folded_line_kinds(std::string_view head) {
  FoldedLineKinds kinds;
  while (!head.empty()) {
    const bool may_be_cut = !contains(head, "\n");
    const std::string_view line = take_line(head);
    if (is_folded_filler(line)) continue;
    const int columns = count_folded_columns(line);
    if (columns > 0 && contains(line, ";")) {
      ++kinds.stacks;
    } else if (columns == 1 || columns == 2) {  // more make it the row of a table
      ++kinds.single_frames;
    } else if (!may_be_cut) {
      ++kinds.others;
    }
  }
  return kinds;
}

}  // namespace

bool is_mostly_stacks(std::string_view head) {
  const FoldedLineKinds kinds = count_folded_line_kinds(head);
  return kinds.stacks > kinds.single_frames + kinds.others;
}

bool is_folded(std::string_view head) {
  if (head.find('\0') != std::string_view::npos) return false;
  if (!contains(head, "\n")) {
    const auto semicolons = std::count(head.begin(), head.end(), ';');
    if (semicolons >= 100 && !contains(head, "\"")) return true;  // the start of one long stack
    // The cut-off first line of another format may well end in a number.
    if (semicolons == 0 && split_fields(head).size() > 2) return false;
  }
  const auto [stacks, single_frames, others] = count_folded_line_kinds(head);
  // Tables and logs have lines that end in numbers too, so without a stack nearly all must fit.
  if (stacks == 0) return single_frames > 0 && single_frames >= 4 * others;
  // After a good first line, the reader names the first bad one.
  return stacks + single_frames >= others || is_mostly_stacks(take_content_line(head));
}

Result<Profile> read_folded(Input& input, const ReadOptions& options) {
  // Only a likely comparison is held in memory whole.
  std::string_view head = input.peek(size_t{1} << 16);
  if (!contains(head, "\n"))
    head = input.peek(static_cast<size_t>(options.limits.max_string_length) + 1);
  const bool is_comparison = options.format.empty() && has_two_folded_columns(head) &&
                             has_two_folded_columns(input.peek_all());
  return FoldedReader(input, options, is_comparison).read();
}

}  // namespace profscope
