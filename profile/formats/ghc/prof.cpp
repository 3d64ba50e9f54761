// The .prof file of +RTS -p, -P and -pa: totals, a flat table, and then the indented tree.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/ghc/cost_centre_tree.h"
#include "profile/formats/ghc/names.h"
#include "profile/formats/json/document.h"
#include "profile/formats/readers.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

constexpr std::string_view kProfTitle = "Time and Allocation Profiling Report";
constexpr std::string_view kRetainerLog = "Retainer Profiling:";
constexpr std::string_view kRetainerSetsTitle = "Retainer sets created during profiling:";

bool is_json_prof(std::string_view head) {
  return json::mentions_key(head, "tick_interval", 1) && json::mentions_key(head, "total_ticks", 1);
}

class ProfReader {
 public:
  ProfReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), skipped_(options), tree_(builder_, options.limits) {}

  Result<Profile> read() && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      // The rows are aligned, so a last one that is short has lost digits.
      const bool is_cut =
          lines_.is_unterminated() && place_ == Place::kTree && line->size() < row_size_;
      const Status status = is_cut ? skip(fail("the row is cut off")) : read_line(*line);
      if (status) continue;
      if (!lines_.is_unterminated()) return lines_.error("{}", status.error().message);
      note_unterminated_line(lines_, false, builder_.profile());
      lacks_rows_ = true;
    }
    TRY(lines_.status());
    if (place_ == Place::kPreamble && has_retainer_log_) {
      return fail("this .prof file only lists retainer sets; open the .hp file beside it");
    }
    if (place_ < Place::kTree) return fail("the file ends before its tree of cost centres");
    TRY(skipped_.report(rows_ + skipped_lines_, builder_.profile()));
    if (!has_ticks_) {
      if (!lacks_rows_) TRY(add_rounded_away());
      builder_.profile().notes.emplace_back(
          "time and allocation are from percentages rounded to 0.1; +RTS -P or -pj records exact "
          "ones");
    }
    return std::move(builder_).finish();
  }

 private:
  enum class Place { kPreamble, kCommand, kTotals, kTree, kEnd };

  // In a large tree the rows that show 0.0 add up. Without them, all other shares would be too
  // high.
  Status add_rounded_away() {
    const auto missing = [](int64_t total, int64_t listed) {
      return total - listed > total / 200 ? total - listed : 0;
    };
    const NodeCosts rest{missing(*total_ticks_, listed_.ticks),
                         missing(*total_bytes_, listed_.bytes)};
    if (rest.ticks == 0 && rest.bytes == 0) return {};
    // Rounding takes at most 0.05% from a row.
    if (rest.bytes / std::max<int64_t>(rows_, 1) > *total_bytes_ / 2000) {
      builder_.profile().notes.emplace_back("the rows fall short of the total: it may be cut off");
      return {};
    }
    return tree_.add(0, builder_.frame("(lost to rounding)"), rest);
  }

  Status skip(Error cause) {
    ++skipped_lines_;
    return skipped_.add_line(lines_, std::move(cause));
  }

  // A row of no cost takes the place of a damaged one, or its children would get another parent.
  Status skip_row(std::string_view line) {
    TRY(skip(unexpected_line("a cost centre and its costs", line)));
    const size_t depth = line.find_first_not_of(' ');
    const bool may_be_row = depth <= tree_.depth() && (depth > 0 || rows_ == 0);
    if (!may_be_row) return {};
    lacks_rows_ = true;
    return tree_.add(depth, builder_.frame("(damaged row)"), {});
  }

  Status read_line(std::string_view line) {
    const std::string_view content = trim(line);
    if (content.empty()) return {};
    switch (place_) {
      case Place::kPreamble:
        has_retainer_log_ |= content.starts_with(kRetainerLog);
        if (!contains(content, kProfTitle)) {
          return has_retainer_log_ ? Status() : skip(unexpected_line(quote(kProfTitle), line));
        }
        builder_.profile().time_nanos = parse_ghc_date(content);
        place_ = Place::kCommand;
        break;
      case Place::kCommand:
        builder_.profile().comments.push_back(std::string(kJobComment).append(content));
        place_ = Place::kTotals;
        break;
      case Place::kTotals:
        return read_totals(content);
      case Place::kTree:
        if (content != kRetainerSetsTitle) return read_row(line);
        place_ = Place::kEnd;
        break;
      case Place::kEnd:
        break;
    }
    return {};
  }

  Status read_totals(std::string_view line) {
    if (line.starts_with("total time")) return read_total_time(line);
    if (consume_prefix(line, "total alloc")) {
      std::string digits(line.substr(0, line.find("bytes")));
      std::erase_if(digits, [](char c) { return !is_digit(c); });
      total_bytes_ = parse_int(digits);
    } else if (line.starts_with("COST CENTRE") && contains(line, "entries")) {
      if (!total_ticks_ || !total_bytes_) return fail("the total time or total alloc is missing");
      has_source_ = contains(line, "SRC");
      has_ticks_ = contains(line, "ticks");
      place_ = Place::kTree;
    }
    return {};
  }

  // "total time = 0.65 secs (645 ticks @ 1000 us, 1 processor)"; old versions count in ms.
  Status read_total_time(std::string_view line) {
    Scanner scan(line.substr(std::min(line.find('('), line.size())));
    int64_t ticks = 0;
    int64_t interval = 0;
    if (!scan.literal("(") || !scan.number(ticks) || !scan.literal("ticks") || !scan.literal("@") ||
        !scan.number(interval) || ticks < 0 || interval < 0 || interval > INT32_MAX) {
      return unexpected_line("\"(N ticks @ N us)\"", line);
    }
    builder_.profile().period = interval * (scan.literal("ms") ? 1'000'000 : 1'000);
    total_ticks_ = ticks;
    return {};
  }

  // Reads the numbers from the right, since a source span may have spaces.
  std::optional<NodeCosts> take_costs(std::string_view& line) const {
    std::optional<int64_t> bytes;
    std::optional<int64_t> ticks;
    if (has_ticks_) {
      bytes = parse_int(take_last_word(line));
      ticks = parse_int(take_last_word(line));
    }
    take_last_word(line);  // the inherited percentages
    take_last_word(line);
    const auto bytes_share = take_share(line, *total_bytes_);
    const auto ticks_share = take_share(line, *total_ticks_);
    if (!has_ticks_) {
      bytes = bytes_share;
      ticks = ticks_share;
    }
    const auto entries = parse_int(take_last_word(line));
    if (!bytes || !ticks || !entries || !take_row_number(line) || line.empty()) return std::nullopt;
    return NodeCosts{*ticks, *bytes, *entries};
  }

  // Old versions leave no space before a number that fills its column.
  static bool take_row_number(std::string_view& line) {
    constexpr size_t kWidth = 6;
    std::string_view rest = line;
    if (parse_int(take_last_word(rest))) {
      line = rest;
      return true;
    }
    if (line.size() <= kWidth || !parse_uint(line.substr(line.size() - kWidth))) return false;
    line.remove_suffix(kWidth);
    return true;
  }

  static std::optional<int64_t> take_share(std::string_view& line, int64_t total) {
    constexpr int64_t kHundredPercent = 100'000'000'000;
    const std::optional<int64_t> percent = parse_billionths(take_last_word(line));
    if (!percent || *percent > kHundredPercent) return std::nullopt;
    return std::llround(static_cast<long double>(total) * *percent / kHundredPercent);
  }

  Status read_row(std::string_view line) {
    std::string_view names = line;
    const std::optional<NodeCosts> costs = take_costs(names);
    if (!costs) return skip_row(line);
    std::string_view label;
    std::string_view module;
    std::string_view span;
    if (has_source_) {
      Scanner scan(names);
      label = scan.word();
      module = scan.word();
      span = scan.rest();
    } else {
      module = take_last_word(names);
      label = names;
    }
    if (label.empty()) std::swap(label, module);
    row_size_ = line.size();
    ++rows_;
    if (__builtin_add_overflow(listed_.ticks, costs->ticks, &listed_.ticks) ||
        __builtin_add_overflow(listed_.bytes, costs->bytes, &listed_.bytes)) {
      return fail("the costs add up to more than 64 bits can hold");
    }
    return tree_.add(line.find_first_not_of(' '),
                     frame_at_span(builder_, qualified_name(module, label), span), *costs);
  }

  LineReader lines_;
  SkippedRecords skipped_;
  ProfileBuilder builder_;
  CostCentreTree tree_;
  Place place_ = Place::kPreamble;
  std::optional<int64_t> total_ticks_;
  std::optional<int64_t> total_bytes_;
  NodeCosts listed_;
  bool has_source_ = false;
  bool has_ticks_ = false;
  bool has_retainer_log_ = false;
  bool lacks_rows_ = false;
  size_t row_size_ = 0;
  int64_t rows_ = 0;
  int64_t skipped_lines_ = 0;
};

}  // namespace

bool is_ghc_prof(std::string_view head) {
  if (trim(head).starts_with('{')) return is_json_prof(head);
  return contains(head, kProfTitle) || trim(take_content_line(head)).starts_with(kRetainerLog);
}

Result<Profile> read_ghc_prof(Input& input, const ReadOptions& options) {
  if (trim(input.peek(size_t{64} << 10)).starts_with('{')) return read_json_prof(input, options);
  return ProfReader(input, options).read();
}

}  // namespace profscope
