// A function's line costs, joined with its source text.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/code/line_costs.h"
#include "profile/query/code/source_files.h"
#include "profile/query/options/code_provider.h"

namespace profscope {

// What became of a line between the baseline and now.
enum class LineEdit : uint8_t { kNone, kAdded, kRemoved, kCurrentOnly, kBaselineOnly };

// Where the sides are apart, a line has one side's cost, which is no change.
inline bool is_apart(LineEdit edit) {
  return edit == LineEdit::kCurrentOnly || edit == LineEdit::kBaselineOnly;
}
// Whether the line's number is one of the baseline's text.
inline bool is_of_baseline(LineEdit edit) {
  return edit == LineEdit::kRemoved || edit == LineEdit::kBaselineOnly;
}
// As the API has it.
std::string_view line_edit_name(LineEdit edit);

// Points into the SourceLister and the FunctionCosts that it came from.
struct SourceListing {
  struct Row {
    int64_t number = 0;
    const std::string* text = nullptr;  // null where there is none
    const LineCost* sampled = nullptr;  // null on a line with no samples
    LineEdit edit = LineEdit::kNone;

    Cost cost() const { return sampled != nullptr ? sampled->cost : Cost(); }
  };

  const SourceText* source = nullptr;
  // In order, as in a unified diff; sides that are apart have the baseline's last. Every sampled
  // line has one.
  std::vector<Row> rows;
  std::string problem;  // why there is no text
  std::string warning;  // why the text is doubtful
};

// Those of the lines that the file has, in order.
std::vector<const SourceLine*> shown_text(const SourceText& source, const ShownLines& shown);

// The removed lines that stood among the `shown` ones, or that are among `shown_of_baseline`.
std::vector<const SourceLine*> shown_removals(const SourceDiff& diff, const ShownLines& shown,
                                              const ShownLines& shown_of_baseline);

// In Go source, the line that begins the function around that one; else null.
const SourceLine* go_heading_above(const SourceText& source, int64_t number);

// A sampled line, for a place that has no room for a warning. So it has no text that is in doubt.
struct QuotedLine {
  FunctionInFile function;
  int64_t number = 0;
  std::optional<std::string> text;
  LineEdit edit = LineEdit::kNone;
  Cost cost;
};

// The lines of the marked nodes' frames that have a number, by falling magnitude of `value`.
Result<std::vector<QuotedLine>> hottest_lines(const Selection& selection, const Query& query,
                                              const NodeMarks& nodes,
                                              int64_t (Cost::*value)() const);

class SourceLister {
 public:
  SourceLister(const Profile& profile, CodeProvider* provider)
      : profile_(profile), files_(profile, provider) {}

  SourceListing list(const FunctionCosts& function);
  // The text of a line that was inlined into `caller`, or null.
  const std::string* text_of(const InlinedCost& inlined, const FunctionCosts& caller);
  // The same for an instruction's line, if the profile names its file. `near` is in its routine.
  const std::string* text_at(const SourcePosition& position, LocationId near);

 private:
  const Profile& profile_;
  SourceFiles files_;
  std::set<std::string_view> named_files_;  // filled when first needed
};

}  // namespace profscope
