#include "profile/query/select/frame_filter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "profile/base/blocks.h"
#include "profile/model/drop_frames.h"
#include "profile/query/names/built_ins.h"
#include "profile/query/names/names.h"
#include "profile/query/select/exact_filter.h"
#include "profile/query/select/pseudo_frames.h"

namespace profscope {
namespace {

// Each takes a table as long as that of the locations.
constexpr size_t kMostSeparateExpressions = 64;

using Marked = Table<StringId, uint8_t>;

// The functions and mappings that a regular expression matches, or the places of a node.
struct FrameMatch {
  const Profile& profile;
  Table<FunctionId, uint8_t> functions{};
  Table<MappingId, uint8_t> mappings{};
  std::optional<NodePlaces> exact{};

  // `line` is one of the profile's own.
  bool line(const Line& line) const {
    return (exact ? exact->lines[&line - profile.lines.data()] : functions[line.function]) != 0;
  }
  bool whole(LocationId id) const {
    if (exact) return exact->wholes[id] != 0;
    const MappingId mapping = profile.locations[id].mapping;
    return mapping != kNone<MappingId> && mappings[mapping] != 0;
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
  FrameMatch match{profile};
  for (const Function& function : profile.functions) {
    match.functions.add(marked[function.name] != 0 || (!bare && marked[function.file] != 0));
  }
  for (const Mapping& mapping : profile.mappings) {
    match.mappings.add(!bare && pattern.matches(profile.text(mapping.file)));
  }
  return match;
}

bool has_match(const Profile& profile, const FrameMatch& match, LocationId id) {
  bool found = match.whole(id);
  for (const Line& line : profile.lines_of(id)) found |= match.line(line);
  return found;
}

struct FilterName {
  std::string_view flag;
  std::string_view title;  // as pprof's warning has it
  MatchScope scope = MatchScope::kNamesAndFiles;
};

// Nothing for a filter that is left to filter_by_leaves.
Result<std::optional<FrameMatch>> match_expression(std::string_view expression, MatchScope scope,
                                                   const Profile& profile,
                                                   const VisibleFrames& frames,
                                                   const Query& query) {
  if (!is_exact_filter(expression)) {
    TRY_ASSIGN(const auto pattern, query.environment.compile(expression));
    return std::optional(match_frames(profile, *pattern, scope, *query.environment.executor));
  }
  TRY_ASSIGN(const ExactFilter filter, ExactFilter::parse(expression));
  if (filter.leaf) return std::optional<FrameMatch>();
  return std::optional(
      FrameMatch{.profile = profile, .exact = find_node_places(filter, profile, frames, query)});
}

// For each expression, gives `take` the locations for which step(match, location) is true.
template <class Step, class Take>
Status for_each_expression(const Profile& profile, const VisibleFrames& frames,
                           const Filter& filter, const FilterName& name, const Query& query,
                           Executor& steps, Step step, Take take) {
  for (const std::string& expression : filter.expressions) {
    if (query.environment.cancelled()) return cancelled_error();
    const auto found = match_expression(expression, name.scope, profile, frames, query);
    if (!found) return fail("{}: {}", name.flag, found.error().message);
    if (!*found) continue;
    const FrameMatch& match = **found;
    LocationMarks marks(profile.locations.size());
    for_each_in_blocks(steps, marks.size(), 8192, [&](size_t at) {
      marks[id_at<LocationId>(at)] = step(match, id_at<LocationId>(at));
    });
    if (std::find(marks.begin(), marks.end(), 1) == marks.end()) {
      query.environment.warn(fmt::format("{} expression matched no samples", name.title));
    }
    take(MatchedLocations{std::move(marks), match.exact.has_value()});
  }
  return {};
}

class FrameNarrower {
 public:
  FrameNarrower(VisibleFrames& frames, const Query& query)
      : frames_(frames), profile_(frames.tables), query_(query) {}

  // The order is pprof's: each step sees the lines that the steps before it left.
  Status narrow() {
    const Options& options = query_.options;
    TRY(each(options.hide, {"hide", "Hide"}, &FrameNarrower::hide));
    TRY(each(options.show, {"show", "Show"}, &FrameNarrower::show));
    if (!options.hide.empty() || !options.show.empty()) {
      for (uint8_t& mark : frames_.shown.emplace(frames_.hidden)) mark = mark == 0;
    }
    TRY(each(options.show_from, {"show_from", "ShowFrom"}, &FrameNarrower::show_from,
             &frames_.show_from));
    TRY(each(options.prune_from, {"prune_from", "PruneFrom", MatchScope::kBareNames},
             &FrameNarrower::prune_from, &frames_.prune_from));
    if (options.own_code) keep_own_code();
    return {};
  }

 private:
  // A step applies one expression to one location, and says whether it matched.
  Status each(const Filter& filter, const FilterName& name,
              bool (FrameNarrower::*step)(const FrameMatch&, LocationId),
              std::vector<MatchedLocations>* matched = nullptr) {
    return for_each_expression(
        profile_, frames_, filter, name, query_, serial_executor(),
        [&](const FrameMatch& match, LocationId id) {
          return frames_.hidden[id] == 0 && (this->*step)(match, id);
        },
        [&](MatchedLocations locations) {
          if (matched != nullptr) matched->push_back(std::move(locations));
        });
  }

  bool hide(const FrameMatch& match, LocationId id) {
    if (!has_match(profile_, match, id)) return false;
    const bool whole = match.whole(id);
    keep_lines(id, [&](const Line& line) { return !whole && !match.line(line); });
    return true;
  }

  bool show(const FrameMatch& match, LocationId id) {
    const bool whole = match.whole(id);
    return keep_lines(id, [&](const Line& line) { return whole || match.line(line); });
  }

  bool show_from(const FrameMatch& match, LocationId id) {
    if (!has_match(profile_, match, id)) return false;
    Location& location = frames_.tables.locations[id];
    while (!match.whole(id) && !match.line(profile_.lines_of(id).back())) {
      --location.line_count;
    }
    return true;
  }

  bool prune_from(const FrameMatch& match, LocationId id) {
    if (!has_match(profile_, match, id)) return false;
    Location& location = frames_.tables.locations[id];
    const std::span<const Line> lines = profile_.lines_of(id);
    uint32_t leaf = 0;
    for (uint32_t at = 0; at < lines.size(); ++at) {
      if (!match.line(lines[at])) continue;
      leaf = at;
      if (!match.exact) break;
    }
    location.first_line += leaf;
    location.line_count -= leaf;
    return true;
  }

  // Unlike hide, this drops no sample.
  void keep_own_code() {
    const bool has_built_ins = has_fileless_built_ins(profile_);
    // Two binaries may share a function's row, so an answer holds only for the one it was for.
    Table<FunctionId, std::optional<std::pair<MappingId, bool>>> is_library(
        profile_.functions.size());
    for (const LocationId id : profile_.locations.ids()) {
      if (frames_.hidden[id] != 0) continue;
      const MappingId mapping = profile_.locations[id].mapping;
      const std::string_view object =
          mapping == kNone<MappingId> ? "" : profile_.text(profile_.mappings[mapping].file);
      const auto is_own = [&](const Line& line) {
        const Function& function = profile_.functions[line.function];
        if (has_built_ins && function.file == StringId::kEmpty && object.empty()) return false;
        auto& known = is_library[line.function];
        if (!known || known->first != mapping) {
          known.emplace(mapping, is_library_code(profile_.text(function.name),
                                                 profile_.text(function.file), object));
        }
        return !known->second;
      };
      const bool own =
          profile_.lines_of(id).empty() ? !is_library_code("", "", object) : keep_lines(id, is_own);
      frames_.hidden[id] = !own;
    }
    frames_.library_frame = PseudoLocations(frames_.tables).find_or_add(kLibraryFrame, "");
    frames_.pseudo_names[profile_.lines_of(frames_.library_frame)[0].function] =
        profile_.strings.find(kLibraryFrame);
    frames_.hidden.resize(profile_.locations.size());
  }

  // Hides the location if no line stays, and says whether one did.
  template <class Predicate>
  bool keep_lines(LocationId id, Predicate keep) {
    Location& location = frames_.tables.locations[id];
    Line* first = frames_.tables.lines.data() + location.first_line;
    const Line* end =
        std::remove_if(first, first + location.line_count, [&](const Line& l) { return !keep(l); });
    location.line_count = static_cast<uint32_t>(end - first);
    if (location.line_count > 0) return true;
    frames_.hidden[id] = 1;
    return false;
  }

  VisibleFrames& frames_;
  const Profile& profile_;  // reading through it copies no shared table
  const Query& query_;
};

// What focus and ignore matched. They come first, so they see every line.
struct StackTests {
  std::vector<LocationMarks> required;   // each
  std::optional<LocationMarks> ignored;  // any
  bool ignores_empty = false;  // as in pprof, a regular expression also drops a stack of no frames
};

Result<StackTests> match_focus_and_ignore(const Profile& profile, const VisibleFrames& frames,
                                          const Query& query) {
  const auto each = [&](const Filter& filter, const FilterName& name, auto take) {
    return for_each_expression(
        profile, frames, filter, name, query, *query.environment.executor,
        [&](const FrameMatch& match, LocationId id) { return has_match(profile, match, id); },
        take);
  };
  StackTests tests;
  TRY(each(query.options.focus, {"focus", "Focus"},
           [&](MatchedLocations matched) { tests.required.push_back(std::move(matched.marks)); }));
  TRY(each(query.options.ignore, {"ignore", "Ignore"}, [&](MatchedLocations matched) {
    LocationMarks& marks = matched.marks;
    tests.ignores_empty |= !matched.is_exact;
    if (tests.ignored) {
      for (const LocationId id : marks.ids()) marks[id] |= (*tests.ignored)[id];
    }
    tests.ignored = std::move(marks);
  }));
  return tests;
}

StackCut cut_stack(std::span<const LocationId> whole, const StackTests& tests,
                   const VisibleFrames& frames) {
  constexpr StackCut kDropped{StackCut::kDropped};
  if (tests.ignored && (whole.empty() ? tests.ignores_empty : has_mark(whole, *tests.ignored)))
    return kDropped;
  for (const LocationMarks& marks : tests.required) {
    if (!has_mark(whole, marks)) return kDropped;
  }
  if (frames.shown && !has_mark(whole, *frames.shown)) return kDropped;
  std::span<const LocationId> stack = whole;
  for (const auto& [marks, is_exact] : frames.show_from) {
    while (!stack.empty() && marks[stack.back()] == 0) stack = stack.first(stack.size() - 1);
    if (stack.empty()) return kDropped;
  }
  for (const MatchedLocations& pruned : frames.prune_from) {
    // pprof cuts at the innermost call, which leaves a recursive function some of its callees.
    const auto is_marked = [&](LocationId id) { return pruned.marks[id] != 0; };
    auto leaf = std::find_if(stack.begin(), stack.end(), is_marked);
    if (leaf == stack.end()) continue;
    if (pruned.is_exact) leaf = std::find_if(stack.rbegin(), stack.rend(), is_marked).base() - 1;
    stack = stack.subspan(leaf - stack.begin());
  }
  const auto is_hidden = [&](LocationId id) { return frames.hidden[id] != 0; };
  if (frames.library_frame != kNone<LocationId> &&
      std::all_of(stack.begin(), stack.end(), is_hidden)) {
    return {StackCut::kLibrary};
  }
  return {static_cast<uint32_t>(stack.data() - whole.data()), static_cast<uint32_t>(stack.size())};
}

}  // namespace

size_t VisibleFrames::bytes() const {
  const size_t marks = hidden.bytes() * (2 + show_from.size() + prune_from.size());
  if (!cuts_stacks()) return marks;  // the tables are still the profile's
  return marks + tables.functions.bytes() + tables.locations.bytes() +
         tables.lines.size() * sizeof(Line);
}

Result<VisibleFrames> find_visible_frames(const Profile& profile, const PseudoNames& pseudo_names,
                                          const Query& query) {
  VisibleFrames frames{{.strings = profile.strings,
                        .mappings = profile.mappings,
                        .functions = profile.functions,
                        .locations = profile.locations,
                        .lines = profile.lines},
                       LocationMarks(profile.locations.size()),
                       pseudo_names};
  TRY(FrameNarrower(frames, query).narrow());
  return frames;
}

Status check_expression_count(const Options& options) {
  const size_t count = options.focus.expressions.size() + options.show_from.expressions.size() +
                       options.prune_from.expressions.size();
  if (count <= kMostSeparateExpressions) return {};
  return fail("too many focus, show_from and prune_from expressions: the limit is {}",
              kMostSeparateExpressions);
}

Result<StackCuts> cut_stacks(const Profile& profile, const VisibleFrames& frames,
                             const Query& query) {
  TRY_ASSIGN(const StackTests tests, match_focus_and_ignore(profile, frames, query));
  const bool cuts_any = !tests.required.empty() || tests.ignored || frames.cuts_stacks();
  StackCuts cuts(cuts_any ? profile.stacks.size() : 0);
  for_each_in_blocks(*query.environment.executor, cuts.size(), 4096, [&](size_t at) {
    cuts[id_at<StackId>(at)] = cut_stack(profile.stacks[id_at<StackId>(at)], tests, frames);
  });
  TRY(filter_by_leaves(profile, frames, query, cuts));
  return cuts;
}

}  // namespace profscope
