#include "profile/query/code/source_listing.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include "profile/base/text.h"

namespace profscope {
namespace {

// For text that is quoted with no room for a warning.
const std::string* unchanged_text_of_line(const SourceText& source, int64_t number) {
  return source.has_changed ? nullptr : text_of_line(source.lines, number);
}

bool is_go_source(const SourceText& source) {
  return source.local_path.ends_with(".go") || source.local_path.ends_with(".s");
}

// Whether the text is evidently not that of the Go function, as in another version's library, whose
// paths are the same. Go has no macros, so a function that the compiler did not make up is named
// where it starts.
bool is_other_go_source(const SourceText& source, std::string_view function, int64_t sampled_line,
                        int64_t start_line) {
  const size_t dot = function.rfind('.');
  if (dot == std::string_view::npos || !is_go_source(source)) return false;
  const std::string_view name = function.substr(dot + 1);
  if (name.empty() || is_digit(name[0]) || name.find_first_of("-]") != std::string_view::npos) {
    return false;
  }
  for (const std::string_view made_up : {"func", "init", "gowrap", "deferwrap"}) {
    if (name.starts_with(made_up)) return false;
  }
  if (start_line > 0) {
    const std::string* start = text_of_line(source.lines, start_line);
    return start != nullptr && !contains(*start, name);
  }
  const SourceLine* heading = go_heading_above(source, sampled_line);
  return heading != nullptr && !contains(heading->text, name);
}

std::string why_no_source(const FunctionInFile& function, const SourceText& source) {
  if (function.file.empty()) return "the profile names no file for this function";
  if (!source.ties.empty()) {
    return fmt::format(
        "{} files match {} equally well; choose one with -source_path or -source_map",
        source.ties.size(), function.file);
  }
  if (source.tried.empty()) return fmt::format("the text of {} is not available", function.file);
  return fmt::format("could not find file {}; name its folder with -source_path or -source_map",
                     function.file);
}

std::string why_doubtful(const FunctionCosts& costs, const SourceText& source) {
  if (source.has_changed) {
    return fmt::format(
        "the file {} has changed since the profile was loaded: costs may be on the wrong lines",
        source.local_path);
  }
  int64_t last = 0;
  for (const LineCost& line : costs.lines) {
    if (line.is_baseline) continue;
    last = line.line;
    // Some profilers put a function's costs on its first line, and a script's on line 1.
    const std::string* text = text_of_line(source.lines, last);
    if (last > 1 && last != costs.start_line && text != nullptr && holds_no_code(*text)) {
      return fmt::format(
          "line {} of {} has samples but no code: it may not be the file that was compiled", last,
          source.local_path);
    }
  }
  if (last > source.line_count) {
    return fmt::format(
        "line {} is past the end of {}, which has {} lines: it is not the file that was compiled",
        last, source.local_path, source.line_count);
  }
  if (costs.is_edited || !is_other_go_source(source, costs.function.name, last, costs.start_line))
    return {};
  return fmt::format("the function is elsewhere in {}: it may not be the file that was compiled",
                     source.local_path);
}

// Rows by their place in a listing.
class ListingRows {
 public:
  ListingRows(const SourceText& source, const FunctionCosts& function)
      : diff_(function.alignment == Alignment::kDiff ? &source.diff : nullptr) {
    for (const SourceLine* line : shown_text(source, function.shown))
      row(line->number, false).text = &line->text;
    if (diff_ != nullptr) {
      for (const SourceLine* line :
           shown_removals(*diff_, function.shown, function.shown_of_baseline)) {
        row(line->number, true).text = &line->text;
      }
    }
    for (const LineCost& line : function.lines) {
      SourceListing::Row& sampled = row(line.line, line.is_baseline);
      sampled.sampled = &line;
      const bool has_both =
          line.line == 0 || (line.cost.before.cum.sum != 0 && line.cost.after.cum.sum != 0);
      if (function.alignment == Alignment::kApart && !line.is_baseline && !has_both)
        sampled.edit = LineEdit::kCurrentOnly;
    }
  }

  std::vector<SourceListing::Row> in_order() const {
    std::vector<SourceListing::Row> rows;
    for (const auto& [place, row] : rows_) rows.push_back(row);
    return rows;
  }

 private:
  SourceListing::Row& row(int64_t number, bool is_baseline) {
    LineEdit edit =
        diff_ != nullptr && was_added(*diff_, number) ? LineEdit::kAdded : LineEdit::kNone;
    if (is_baseline) edit = diff_ != nullptr ? LineEdit::kRemoved : LineEdit::kBaselineOnly;
    int64_t place = is_baseline ? INT64_MAX : number;
    if (edit == LineEdit::kRemoved) place = place_of_removed(*diff_, number);
    return rows_
        .try_emplace({place, !is_baseline, number},
                     SourceListing::Row{.number = number, .edit = edit})
        .first->second;
  }

  const SourceDiff* diff_;
  std::map<std::tuple<int64_t, bool, int64_t>, SourceListing::Row> rows_;
};

}  // namespace

std::string_view line_edit_name(LineEdit edit) {
  constexpr std::string_view kNames[] = {"", "added", "removed", "current_only", "baseline_only"};
  return kNames[static_cast<size_t>(edit)];
}

const SourceLine* go_heading_above(const SourceText& source, int64_t number) {
  if (!is_go_source(source) || text_of_line(source.lines, number) == nullptr) return nullptr;
  const std::span<const SourceLine> above = lines_between(source.lines, 1, number);
  const auto heading = std::find_if(above.rbegin(), above.rend(), [](const SourceLine& line) {
    return line.text.starts_with("func ") || line.text.starts_with("TEXT");
  });
  return heading == above.rend() ? nullptr : &*heading;
}

std::vector<const SourceLine*> shown_text(const SourceText& source, const ShownLines& shown) {
  std::vector<const SourceLine*> lines;
  for (const auto [first, last] : shown.ranges()) {
    for (const SourceLine& line : lines_between(source.lines, first, last)) lines.push_back(&line);
  }
  return lines;
}

std::vector<const SourceLine*> shown_removals(const SourceDiff& diff, const ShownLines& shown,
                                              const ShownLines& shown_of_baseline) {
  const std::vector<ShownLines::Range> current = shown.ranges();
  const std::vector<ShownLines::Range> baseline = shown_of_baseline.ranges();
  std::vector<const SourceLine*> lines;
  for (const SourceLine& line : diff.removed) {
    const int64_t place = place_of_removed(diff, line.number);
    // Above a range's first line is another function's text, unless that line is the replacement.
    const auto stood_in = [&](const ShownLines::Range& range) {
      return place > range.first - int64_t{was_added(diff, place)} && place <= range.last;
    };
    const auto is_in = [&](const ShownLines::Range& range) {
      return line.number >= range.first && line.number <= range.last;
    };
    if (std::any_of(current.begin(), current.end(), stood_in) ||
        std::any_of(baseline.begin(), baseline.end(), is_in)) {
      lines.push_back(&line);
    }
  }
  return lines;
}

Result<std::vector<QuotedLine>> hottest_lines(const Selection& selection, const Query& query,
                                              const NodeMarks& nodes,
                                              int64_t (Cost::*value)() const) {
  TRY_ASSIGN(const LineCosts costs, line_costs(selection, query, {.nodes = &nodes}));
  SourceLister lister(selection.profile, query.environment.code);
  std::vector<QuotedLine> lines;
  for (const FunctionCosts& function : costs.functions) {
    const SourceListing listing = lister.list(function);
    for (const SourceListing::Row& row : listing.rows) {
      if (row.sampled == nullptr || row.number == 0) continue;
      lines.push_back({function.function, row.number, {}, row.edit, row.cost()});
      if (row.text != nullptr && listing.warning.empty()) lines.back().text = *row.text;
    }
  }
  std::stable_sort(lines.begin(), lines.end(), [&](const QuotedLine& a, const QuotedLine& b) {
    return std::abs((a.cost.*value)()) > std::abs((b.cost.*value)());
  });
  return lines;
}

SourceListing SourceLister::list(const FunctionCosts& function) {
  const SourceText& source =
      files_.load(function.function.written_file, function.locations.front());
  SourceListing listing{.source = &source, .rows = ListingRows(source, function).in_order()};
  if (source.local_path.empty()) {
    listing.problem = why_no_source(function.function, source);
  } else if (!function.lines.empty()) {
    listing.warning = why_doubtful(function, source);
  }
  return listing;
}

const std::string* SourceLister::text_of(const InlinedCost& inlined, const FunctionCosts& caller) {
  const SourceText& source = files_.load(inlined.function.written_file, caller.locations.front());
  // Where the sides are apart, the diff may be of another revision than the baseline.
  if (inlined.is_baseline)
    return caller.alignment == Alignment::kDiff ? text_of_line(source.diff.removed, inlined.line)
                                                : nullptr;
  return unchanged_text_of_line(source, inlined.line);
}

const std::string* SourceLister::text_at(const SourcePosition& position, LocationId near) {
  if (named_files_.empty()) {
    for (const Function& function : profile_.functions) {
      named_files_.insert(profile_.text(function.file));
    }
  }
  const auto file = named_files_.find(position.file);
  return file == named_files_.end()
             ? nullptr
             : unchanged_text_of_line(files_.load(*file, near), position.line);
}

}  // namespace profscope
