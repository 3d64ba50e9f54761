#include "profile/query/code/source_listing.h"

#include <algorithm>
#include <iterator>

#include "profile/base/text.h"

namespace profscope {
namespace {

std::vector<SourceLine>::const_iterator first_line_from(const SourceText& source, int64_t number) {
  return std::partition_point(source.lines.begin(), source.lines.end(),
                              [&](const SourceLine& line) { return line.number < number; });
}

const std::string* text_of_line(const SourceText& source, int64_t number) {
  const auto line = first_line_from(source, number);
  return line != source.lines.end() && line->number == number ? &line->text : nullptr;
}

// For text that is quoted with no room for a warning.
const std::string* unchanged_text_of_line(const SourceText& source, int64_t number) {
  return source.has_changed ? nullptr : text_of_line(source, number);
}

bool is_go_source(const SourceText& source) {
  return source.local_path.ends_with(".go") || source.local_path.ends_with(".s");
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
        "{} has changed since the profile was loaded: costs may be on the wrong lines",
        source.local_path);
  }
  const int64_t last = costs.lines.back().line;
  if (last > source.line_count) {
    return fmt::format(
        "line {} is past the end of {}, which has {} lines: it is not the file that was compiled",
        last, source.local_path, source.line_count);
  }
  if (!is_other_go_source(source, costs.function.name, last, costs.start_line)) return {};
  return fmt::format("the function is elsewhere in {}: it may not be the file that was compiled",
                     source.local_path);
}

}  // namespace

const SourceLine* go_heading_above(const SourceText& source, int64_t number) {
  if (!is_go_source(source) || text_of_line(source, number) == nullptr) return nullptr;
  const auto heading =
      std::find_if(std::make_reverse_iterator(std::next(first_line_from(source, number))),
                   source.lines.rend(), [](const SourceLine& line) {
                     return line.text.starts_with("func ") || line.text.starts_with("TEXT");
                   });
  return heading == source.lines.rend() ? nullptr : &*heading;
}

// Go has no macros, so a function that the compiler did not make up is named where it starts.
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
    const std::string* start = text_of_line(source, start_line);
    return start != nullptr && !contains(*start, name);
  }
  const SourceLine* heading = go_heading_above(source, sampled_line);
  return heading != nullptr && !contains(heading->text, name);
}

std::vector<const SourceLine*> shown_text(const SourceText& source, const ShownLines& shown) {
  std::vector<const SourceLine*> lines;
  for (const ShownLines::Range& range : shown.ranges()) {
    auto line = first_line_from(source, range.first);
    for (; line != source.lines.end() && line->number <= range.last; ++line)
      lines.push_back(&*line);
  }
  return lines;
}

const SourceText& SourceLister::load(std::string_view path, LocationId user) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new && provider_ != nullptr && !path.empty()) {
    const MappingId mapping = profile_.locations[user].mapping;
    entry->second = provider_->source(path, MappedFile::of(profile_, mapping).build_id);
  }
  return entry->second;
}

SourceListing SourceLister::list(const FunctionCosts& function) {
  const SourceText& source = load(function.function.written_file, function.locations.front());
  SourceListing listing{.source = &source};
  std::map<int64_t, SourceListing::Row> rows;
  for (const SourceLine* line : shown_text(source, function.shown))
    rows[line->number].text = &line->text;
  for (const LineCost& line : function.lines) rows[line.line].sampled = &line;
  for (const auto& [number, row] : rows) listing.rows.push_back({number, row.text, row.sampled});

  if (source.local_path.empty()) {
    listing.problem = why_no_source(function.function, source);
  } else if (!function.lines.empty()) {
    listing.warning = why_doubtful(function, source);
  }
  return listing;
}

const std::string* SourceLister::text_of(const InlinedCost& inlined, const FunctionCosts& caller) {
  return unchanged_text_of_line(load(inlined.function.written_file, caller.locations.front()),
                                inlined.line);
}

const std::string* SourceLister::text_at(const SourcePosition& position, LocationId near) {
  if (named_files_.empty()) {
    for (const Function& function : profile_.functions) {
      named_files_.insert(profile_.text(function.file));
    }
  }
  const auto file = named_files_.find(position.file);
  return file == named_files_.end() ? nullptr
                                    : unchanged_text_of_line(load(*file, near), position.line);
}

}  // namespace profscope
