#include "profile/query/frame_filter.h"

#include <algorithm>
#include <string>

#include "profile/model/edit.h"
#include "profile/query/names.h"
#include "profile/query/pseudo_frames.h"

namespace profscope {
namespace {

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
  constexpr size_t kBlock = 2048;
  executor.for_each(marked.size() / kBlock + 1, [&](size_t block, size_t) {
    for (size_t at = block * kBlock; at < std::min(marked.size(), (block + 1) * kBlock); ++at) {
      const auto id = id_at<StringId>(at);
      const std::string_view text = profile.text(id);
      if (marked[id] != 0) marked[id] = pattern.matches(bare ? name_without_arguments(text) : text);
    }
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
    TRY(each("focus", "Focus", options.focus, &Builder::focus));
    TRY(each("ignore", "Ignore", options.ignore, &Builder::ignore));
    TRY(each("hide", "Hide", options.hide, &Builder::hide));
    TRY(each("show", "Show", options.show, &Builder::show));
    TRY(each("show_from", "ShowFrom", options.show_from, &Builder::show_from));
    TRY(each("prune_from", "PruneFrom", options.prune_from, &Builder::prune_from));
    if (options.own_code) keep_own_code();
    return {};
  }

 private:
  // Applies one expression to one location, and says whether it matched.
  using Step = bool (Builder::*)(const FrameMatch&, LocationId);

  Status each(std::string_view flag, std::string_view title, const Filter& filter, Step step) {
    for (const std::string& expression : filter.expressions) {
      const auto pattern = query_.environment.compile(expression);
      if (!pattern) return fail("{}: {}", flag, pattern.error().message);
      TRY(begin_expression(step));
      const auto scope =
          step == &Builder::prune_from ? MatchScope::kBareNames : MatchScope::kNamesAndFiles;
      const FrameMatch match =
          match_frames(profile_, **pattern, scope, *query_.environment.executor);
      bool matched = false;
      for (const LocationId id : profile_.locations.ids()) {
        if (filter_.hidden_[id] == 0) matched |= (this->*step)(match, id);
      }
      if (!matched) query_.environment.warn(fmt::format("{} expression matched no samples", title));
    }
    return {};
  }

  Status begin_expression(Step step) {
    activate();
    if (step != &Builder::prune_from) filter_.required_ |= kVisible;
    if (step == &Builder::ignore || step == &Builder::hide || step == &Builder::show) return {};
    bit_ <<= 1;
    if (bit_ == 0) return fail("too many focus, show_from and prune_from expressions");
    if (step == &Builder::focus) filter_.required_ |= bit_;
    if (step == &Builder::show_from) filter_.show_from_.push_back(bit_);
    if (step == &Builder::prune_from) filter_.prune_from_.push_back(bit_);
    return {};
  }

  void activate() {
    filter_.active_ = true;
    filter_.marks_.resize(profile_.locations.size(), kVisible);
  }

  bool focus(const FrameMatch& match, LocationId id) {
    return mark_if(matches(match, id), id, bit_);
  }

  bool ignore(const FrameMatch& match, LocationId id) {
    return mark_if(matches(match, id), id, kIgnored);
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
    if (!mark_if(matches(match, id), id, bit_)) return false;
    Location& location = selection_.profile.locations[id];
    while (!match.mapping(location) && !match.line(profile_.lines_of(id).back())) {
      --location.line_count;
    }
    return true;
  }

  bool prune_from(const FrameMatch& match, LocationId id) {
    if (!mark_if(matches(match, id), id, bit_)) return false;
    Location& location = selection_.profile.locations[id];
    while (!match.line(profile_.lines_of(id).front())) {
      ++location.first_line;
      --location.line_count;
    }
    return true;
  }

  void keep_own_code() {
    activate();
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
      const uint32_t marks = filter_.marks_[id];
      const bool own =
          profile_.lines_of(id).empty() ? !is_library_code("", "", object) : keep_lines(id, is_own);
      // Unlike hide, this drops no sample.
      filter_.marks_[id] = marks | (own ? kOwn : 0);
      filter_.hidden_[id] = !own;
    }
    selection_.library_stack = {
        PseudoLocations(selection_.profile).find_or_add("[library code]", "")};
    filter_.library_stack_ = selection_.library_stack;
    filter_.hidden_.resize(profile_.locations.size());
  }

  bool matches(const FrameMatch& match, LocationId id) const {
    const std::span<const Line> lines = profile_.lines_of(id);
    return match.mapping(profile_.locations[id]) ||
           std::any_of(lines.begin(), lines.end(), [&](const Line& l) { return match.line(l); });
  }

  bool mark_if(bool condition, LocationId id, uint32_t bit) {
    if (condition) filter_.marks_[id] |= bit;
    return condition;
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
    filter_.marks_[id] &= ~kVisible;
    return false;
  }

  Selection& selection_;
  const Profile& profile_;  // reading through it copies no shared table
  const Query& query_;
  FrameFilter& filter_;
  uint32_t bit_ = kOwn;
};

Result<FrameFilter> FrameFilter::create(Selection& selection, const Query& query) {
  FrameFilter filter;
  filter.hidden_.resize(selection.profile.locations.size());
  TRY(Builder(selection, query, filter).build());
  return filter;
}

bool FrameFilter::narrow(std::span<const LocationId>& stack) const {
  uint32_t seen = 0;
  for (const LocationId id : stack) seen |= marks_[id];
  if ((seen & (required_ | kIgnored)) != required_) return false;
  const auto marked = [this](uint32_t bit) {
    return [this, bit](LocationId id) { return (marks_[id] & bit) != 0; };
  };
  for (const uint32_t bit : show_from_) {
    stack = stack.first(stack.rend() - std::find_if(stack.rbegin(), stack.rend(), marked(bit)));
    if (stack.empty()) return false;
  }
  for (const uint32_t bit : prune_from_) {
    const auto innermost = std::find_if(stack.begin(), stack.end(), marked(bit));
    if (innermost != stack.end()) stack = stack.subspan(innermost - stack.begin());
  }
  if (!library_stack_.empty() && std::none_of(stack.begin(), stack.end(), marked(kOwn))) {
    stack = library_stack_;
  }
  return true;
}

}  // namespace profscope
