#include "profile/query/select/frame_filter.h"

#include <algorithm>
#include <string>
#include <type_traits>

#include "profile/base/blocks.h"
#include "profile/model/drop_frames.h"
#include "profile/query/names/names.h"
#include "profile/query/select/pseudo_frames.h"

namespace profscope {
namespace {

// Each takes a table as long as that of the locations.
constexpr size_t kMostSeparateExpressions = 64;

using Marked = Table<StringId, uint8_t>;

// Which functions and mappings an expression matches.
struct FrameMatch {
  Table<FunctionId, uint8_t> functions;
  Table<MappingId, uint8_t> mappings;

  bool line(const Line& line) const { return functions[line.function] != 0; }
  bool mapping(const Location& location) const {
    return location.mapping != kNone<MappingId> && mappings[location.mapping] != 0;
  }
};

// prune_from looks at function names alone, without their arguments.
enum class MatchScope { kNamesAndFiles, kBareNames };

FrameMatch match_frames(const Profile& profile, const Pattern& pattern, MatchScope scope,
                        Executor& executor) {
  const bool bare = scope == MatchScope::kBareNames;
  Marked marked(profile.strings.size());
  for (const Function& function : profile.functions) {
    marked[function.name] = 1;
    if (!bare) marked[function.file] = 1;
  }
  if (bare) marked[StringId::kEmpty] = 0;
  for_each_in_blocks(executor, marked.size(), 2048, [&](size_t at) {
    const auto id = id_at<StringId>(at);
    const std::string_view text = profile.text(id);
    if (marked[id] != 0) marked[id] = pattern.matches(bare ? name_without_arguments(text) : text);
  });
  FrameMatch match;
  for (const Function& function : profile.functions) {
    match.functions.add(marked[function.name] != 0 || (!bare && marked[function.file] != 0));
  }
  for (const Mapping& mapping : profile.mappings) {
    match.mappings.add(!bare && pattern.matches(profile.text(mapping.file)));
  }
  return match;
}

}  // namespace

class FrameFilter::Builder {
 public:
  Builder(Selection& selection, const Query& query, FrameFilter& filter)
      : selection_(selection), profile_(selection.profile), query_(query), filter_(filter) {}

  // The order is pprof's: each step sees the lines that the steps before it left.
  Status build() {
    const Options& options = query_.options;
    const size_t separate = options.focus.expressions.size() +
                            options.show_from.expressions.size() +
                            options.prune_from.expressions.size();
    if (separate > kMostSeparateExpressions) {
      return fail("too many focus, show_from and prune_from expressions: the limit is {}",
                  kMostSeparateExpressions);
    }
    const auto add_to = [](std::vector<LocationMarks>& list) {
      return [&list](const LocationMarks& marks) { list.push_back(marks); };
    };
    const auto ignore = [this](const LocationMarks& marks) {
      LocationMarks& all = filter_.ignored_ ? *filter_.ignored_ : filter_.ignored_.emplace(marks);
      for (const LocationId id : marks.ids()) all[id] |= marks[id];
    };
    const auto forget = [](const LocationMarks&) {};
    TRY(each<&Builder::matches>("focus", "Focus", options.focus, add_to(filter_.required_)));
    TRY(each<&Builder::matches>("ignore", "Ignore", options.ignore, ignore));
    TRY(each<&Builder::hide>("hide", "Hide", options.hide, forget));
    TRY(each<&Builder::show>("show", "Show", options.show, forget));
    if (!options.hide.empty() || !options.show.empty()) require_visible_location();
    TRY(each<&Builder::show_from>("show_from", "ShowFrom", options.show_from,
                                  add_to(filter_.show_from_)));
    TRY(each<&Builder::prune_from>("prune_from", "PruneFrom", options.prune_from,
                                   add_to(filter_.prune_from_), MatchScope::kBareNames));
    if (options.own_code) keep_own_code();
    return {};
  }

 private:
  // Gives `take` the locations that each expression of the filter matched. The step applies one
  // expression to one location, and says whether it matched. A const step runs in parallel.
  template <auto kStep, class Take>
  Status each(std::string_view flag, std::string_view title, const Filter& filter, Take take,
              MatchScope scope = MatchScope::kNamesAndFiles) {
    Executor& executor = *query_.environment.executor;
    for (const std::string& expression : filter.expressions) {
      const auto pattern = query_.environment.compile(expression);
      if (!pattern) return fail("{}: {}", flag, pattern.error().message);
      filter_.active_ = true;
      const FrameMatch match = match_frames(profile_, **pattern, scope, executor);
      LocationMarks marks(profile_.locations.size());
      constexpr bool kOnlyReads =
          std::is_invocable_v<decltype(kStep), const Builder&, const FrameMatch&, LocationId>;
      const auto apply_to = [&](size_t at) {
        const auto id = id_at<LocationId>(at);
        marks[id] = filter_.hidden_[id] == 0 && (this->*kStep)(match, id);
      };
      for_each_in_blocks(kOnlyReads ? executor : serial_executor(), marks.size(), 8192, apply_to);
      if (std::find(marks.begin(), marks.end(), 1) == marks.end()) {
        query_.environment.warn(fmt::format("{} expression matched no samples", title));
      }
      take(marks);
    }
    return {};
  }

  void require_visible_location() {
    LocationMarks& visible = filter_.required_.emplace_back(filter_.hidden_);
    for (uint8_t& mark : visible) mark = mark == 0;
  }

  bool hide(const FrameMatch& match, LocationId id) {
    if (!matches(match, id)) return false;
    const bool whole = match.mapping(profile_.locations[id]);
    keep_lines(id, [&](const Line& line) { return !whole && !match.line(line); });
    return true;
  }

  bool show(const FrameMatch& match, LocationId id) {
    const bool whole = match.mapping(profile_.locations[id]);
    return keep_lines(id, [&](const Line& line) { return whole || match.line(line); });
  }

  bool show_from(const FrameMatch& match, LocationId id) {
    if (!matches(match, id)) return false;
    Location& location = selection_.profile.locations[id];
    while (!match.mapping(location) && !match.line(profile_.lines_of(id).back())) {
      --location.line_count;
    }
    return true;
  }

  bool prune_from(const FrameMatch& match, LocationId id) {
    if (!matches(match, id)) return false;
    Location& location = selection_.profile.locations[id];
    while (!match.line(profile_.lines_of(id).front())) {
      ++location.first_line;
      --location.line_count;
    }
    return true;
  }

  // Unlike hide, this drops no sample.
  void keep_own_code() {
    filter_.active_ = true;
    filter_.own_.resize(profile_.locations.size());
    constexpr uint8_t kUnknown = 2;
    Table<FunctionId, uint8_t> is_library(profile_.functions.size(), kUnknown);
    for (const LocationId id : profile_.locations.ids()) {
      if (filter_.hidden_[id] != 0) continue;
      const MappingId mapping = profile_.locations[id].mapping;
      const std::string_view object =
          mapping == kNone<MappingId> ? "" : profile_.text(profile_.mappings[mapping].file);
      const auto is_own = [&](const Line& line) {
        const Function& function = profile_.functions[line.function];
        uint8_t& known = is_library[line.function];
        if (known == kUnknown) {
          known =
              is_library_code(profile_.text(function.name), profile_.text(function.file), object);
        }
        return known == 0;
      };
      const bool own =
          profile_.lines_of(id).empty() ? !is_library_code("", "", object) : keep_lines(id, is_own);
      filter_.own_[id] = own;
      filter_.hidden_[id] = !own;
    }
    selection_.library_stack = {
        PseudoLocations(selection_.profile).find_or_add("[library code]", "")};
    filter_.library_stack_ = selection_.library_stack;
    filter_.hidden_.resize(profile_.locations.size());
  }

  bool matches(const FrameMatch& match, LocationId id) const {
    const std::span<const Line> lines = profile_.lines_of(id);
    bool found = match.mapping(profile_.locations[id]);
    for (const Line& line : lines) found |= match.line(line);
    return found;
  }

  // Hides the location if no line stays, and says whether one did.
  template <class Predicate>
  bool keep_lines(LocationId id, Predicate keep) {
    Location& location = selection_.profile.locations[id];
    Line* first = selection_.profile.lines.data() + location.first_line;
    const Line* end =
        std::remove_if(first, first + location.line_count, [&](const Line& l) { return !keep(l); });
    location.line_count = static_cast<uint32_t>(end - first);
    if (location.line_count > 0) return true;
    filter_.hidden_[id] = 1;
    return false;
  }

  Selection& selection_;
  const Profile& profile_;  // reading through it copies no shared table
  const Query& query_;
  FrameFilter& filter_;
};

Result<FrameFilter> FrameFilter::create(Selection& selection, const Query& query) {
  FrameFilter filter;
  filter.hidden_.resize(selection.profile.locations.size());
  TRY(Builder(selection, query, filter).build());
  return filter;
}

bool FrameFilter::narrow(std::span<const LocationId>& stack) const {
  // As in pprof, ignore also drops a sample with no frames.
  if (ignored_ && (stack.empty() || has_mark(stack, *ignored_))) return false;
  for (const LocationMarks& marks : required_) {
    if (!has_mark(stack, marks)) return false;
  }
  for (const LocationMarks& marks : show_from_) {
    while (!stack.empty() && marks[stack.back()] == 0) stack = stack.first(stack.size() - 1);
    if (stack.empty()) return false;
  }
  for (const LocationMarks& marks : prune_from_) {
    const auto innermost =
        std::find_if(stack.begin(), stack.end(), [&](LocationId id) { return marks[id] != 0; });
    if (innermost != stack.end()) stack = stack.subspan(innermost - stack.begin());
  }
  if (!library_stack_.empty() && !has_mark(stack, own_)) stack = library_stack_;
  return true;
}

}  // namespace profscope
