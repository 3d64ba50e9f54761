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

// Removes the count from the end of `line`.
std::optional<FoldedCount> take_folded_count(std::string_view& line) {
  return parse_folded_count(take_last_word(line));
}

// 0, 1 or 2: the numbers that follow a stack.
int count_folded_columns(std::string_view line) {
  int columns = 0;
  while (columns < 2 && take_folded_count(line) && !line.empty()) ++columns;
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
    seen |= columns == 2;
  }
  return seen;
}

class FoldedReader {
 public:
  FoldedReader(const Limits& limits, bool is_comparison)
      : limits_(limits), is_comparison_(is_comparison) {
    builder_.add_sample_type({"samples", "count"});
    if (is_comparison) before_run_ = builder_.profile().runs.add({"", Side::kBefore});
  }

  Result<Profile> read(Input& input) && {
    LineReader lines(input, limits_);
    TRY(read_lines(lines, builder_.profile(),
                   [&](std::string_view line) { return add_line(line); }));
    if (rounded_) builder_.profile().notes.emplace_back("counts were rounded to three places");
    return std::move(builder_).finish();
  }

 private:
  Status add_line(std::string_view line) {
    if (is_folded_filler(line)) return {};
    std::string_view frames = line;
    const std::optional<FoldedCount> count = take_folded_count(frames);
    // Some profilers write " 12" for the samples that had no stack.
    if (!count || (frames.empty() && !is_space(line.front()))) {
      return unexpected_line("a stack and a count, as in \"main;parse 30\"", line);
    }
    const auto before = is_comparison_ ? take_folded_count(frames) : FoldedCount{};
    if (!before) return unexpected_line("a stack and two counts, as on the other lines", line);
    TRY(read_stack(frames));
    TRY(add_sample(*before, before_run_));
    return add_sample(*count, RunId::kFirst);
  }

  Status read_stack(std::string_view frames) {
    stack_.clear();
    while (!frames.empty()) {
      const std::string_view name = frames.substr(0, frames.find(';'));
      frames.remove_prefix(std::min(frames.size(), name.size() + 1));
      if (name.empty()) continue;
      stack_.push_back(
          locations_.get(name, [&](std::string_view) { return builder_.frame(name); }));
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

  const Limits& limits_;
  bool is_comparison_;
  ProfileBuilder builder_;
  TextCache<LocationId> locations_;
  std::vector<LocationId> stack_;
  RunId before_run_{};
  int64_t scale_ = 1;
  bool rounded_ = false;
};

}  // namespace

// Most lines must fit, so that prose is refused but a file with a bad line gets its number.
bool is_folded(std::string_view head) {
  if (head.find('\0') != std::string_view::npos) return false;
  const bool is_one_long_stack = !contains(head, "\n") && !contains(head, "\"") &&
                                 std::count(head.begin(), head.end(), ';') >= 100;
  // The cut-off first line of another format may well end in a number.
  if (!contains(head, "\n") && !contains(head, ";") && split_fields(head).size() > 2) return false;
  int fitting = 0;
  int others = 0;
  while (!head.empty() && fitting + others < 100) {
    const std::string_view line = take_line(head);
    if (is_folded_filler(line)) continue;
    const bool fits = count_folded_columns(line) > 0;
    if (fits && others == 0 && contains(line, ";")) return true;
    ++(fits ? fitting : others);
  }
  return is_one_long_stack || (fitting > 0 && fitting >= others);
}

Result<Profile> read_folded(Input& input, const ReadOptions& options) {
  // Only a likely comparison is held in memory whole.
  std::string_view head = input.peek(size_t{1} << 16);
  if (!contains(head, "\n"))
    head = input.peek(static_cast<size_t>(options.limits.max_string_length) + 1);
  const bool is_comparison =
      has_two_folded_columns(head) && has_two_folded_columns(input.peek_all());
  return FoldedReader(options.limits, is_comparison).read(input);
}

}  // namespace profscope
