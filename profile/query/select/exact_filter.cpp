#include "profile/query/select/exact_filter.h"

#include <algorithm>
#include <utility>

#include "profile/base/blocks.h"
#include "profile/base/text.h"
#include "profile/query/names/bands.h"
#include "profile/query/options/granularity.h"
#include "profile/query/select/node_keys.h"

namespace profscope {
namespace {

// A profile's nodes as a filter names them, and which of them it means.
struct NamedNodes {
  NodeTable table;
  NodeMarks marks;

  // With `shown`, these are the nodes of `frames`, and otherwise of all that `profile` has.
  NamedNodes(const ExactFilter& filter, const Profile& profile, const VisibleFrames& frames,
             bool shown, const Query& query) {
    Options options = query.options;
    options.granularity = filter.granularity;
    options.noinlines = filter.noinlines;
    options.showcolumns = filter.showcolumns;
    table = build_nodes(shown ? frames.tables : profile, options, false,
                        shown ? frames.hidden : LocationMarks(profile.locations.size()),
                        frames.pseudo_names);
    marks = mark_nodes(table, *query.environment.executor,
                       [&](std::string_view label) { return filter.names(label); });
  }

  // Marks the locations whose leaf is the node. With noinlines, each has only that one frame.
  void mark_leaves(LocationMarks& locations) const {
    for (const LocationId id : locations.ids()) {
      if (!table.frames[id].empty()) locations[id] |= marks[table.frames[id].front().node()];
    }
  }
};

void filter_by_leaf(const ExactFilter& filter, bool wanted, const Profile& profile,
                    const VisibleFrames& frames, const Query& query, StackCuts& cuts) {
  const NamedNodes nodes(filter, profile, frames, filter.shown, query);
  const bool is_frameless = filter.names(kFramelessBand);
  if (!is_frameless && std::find(nodes.marks.begin(), nodes.marks.end(), 1) == nodes.marks.end()) {
    query.environment.warn(fmt::format("No sample ends in {}", quote(filter.name)));
  }
  while (cuts.size() < profile.stacks.size()) {
    cuts.add({0, static_cast<uint32_t>(profile.stacks[id_at<StackId>(cuts.size())].size())});
  }
  for_each_in_blocks(*query.environment.executor, cuts.size(), 4096, [&](size_t at) {
    StackCut& cut = cuts[id_at<StackId>(at)];
    if (cut.first == StackCut::kDropped) return;
    std::span<const LocationId> stack = profile.stacks[id_at<StackId>(at)];
    if (filter.shown) {
      stack = cut.first == StackCut::kLibrary ? std::span(&frames.library_frame, 1)
                                              : stack.subspan(cut.first, cut.count);
    }
    const NodeId node = band_node(nodes.table, stack, filter.own);
    const bool matches = node == kNone<NodeId> ? is_frameless : nodes.marks[node] != 0;
    if (matches != wanted) cut = {StackCut::kDropped};
  });
}

}  // namespace

Result<ExactFilter> ExactFilter::parse(std::string_view expression) {
  const size_t colon = expression.find(':');
  if (colon == std::string_view::npos) {
    return fail("invalid filter {}: expected a regular expression, or ?GRANULARITY:NAME",
                quote(expression));
  }
  ExactFilter filter{.granularity = "functions", .name = expression.substr(colon + 1)};
  const std::pair<std::string_view, bool*> switches[] = {{"noinlines", &filter.noinlines},
                                                         {"showcolumns", &filter.showcolumns},
                                                         {"leaf", &filter.leaf},
                                                         {"own", &filter.own},
                                                         {"shown", &filter.shown}};
  for (std::string_view word : split(expression.substr(1, colon - 1), ',')) {
    const auto* known = std::find_if(std::begin(switches), std::end(switches),
                                     [&](const auto& row) { return row.first == word; });
    if (known != std::end(switches)) {
      *known->second = true;
    } else if (consume_prefix(word, "key=")) {
      filter.key = word;
    } else if (std::count(std::begin(kGranularities), std::end(kGranularities), word) > 0) {
      filter.granularity = word;
    } else {
      return fail("invalid filter {}: {} is no granularity", quote(expression), quote(word));
    }
  }
  // That frame is in no stack until own_code has removed all others.
  if (filter.names(kLibraryFrame)) filter.leaf = filter.shown = true;
  return filter;
}

bool ExactFilter::names(std::string_view label) const {
  return key.empty() ? label == name : node_key(label) == key;
}

std::string band_filter(const Options& options, const SampleType& type, std::string_view name) {
  constexpr size_t kLongestName = 120;
  // A band of recorded stacks keeps its samples under any later filter, so that is preferred.
  const bool removes_frames = options.own_code || !options.hide.empty() || !options.show.empty() ||
                              !options.prune_from.empty() || !options.show_from.empty();
  const std::string text = fmt::format(
      "?{}{}{},leaf{}{},key={}:", options.granularity.empty() ? "functions" : options.granularity,
      options.noinlines ? ",noinlines" : "", options.showcolumns ? ",showcolumns" : "",
      bands_skip_libraries(type) ? ",own" : "", removes_frames ? ",shown" : "", node_key(name));
  return text + std::string(name.substr(0, kLongestName)) + (name.size() > kLongestName ? "…" : "");
}

NodePlaces find_node_places(const ExactFilter& filter, const Profile& profile,
                            const VisibleFrames& frames, const Query& query) {
  const NamedNodes nodes(filter, profile, frames, false, query);
  NodePlaces places{LocationMarks(profile.locations.size()),
                    std::vector<uint8_t>(profile.lines.size())};
  if (filter.noinlines) {
    nodes.mark_leaves(places.wholes);
    // An inlined function is outermost once a filter has removed the one that it lies in.
    if (frames.cuts_stacks()) {
      NamedNodes(filter, profile, frames, true, query).mark_leaves(places.wholes);
    }
    return places;
  }
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    uint8_t* mark =
        location.line_count == 0 ? &places.wholes[id] : &places.lines[location.first_line];
    for (const Frame frame : nodes.table.frames[id]) *mark++ = nodes.marks[frame.node()];
  }
  return places;
}

Status filter_by_leaves(const Profile& profile, const VisibleFrames& frames, const Query& query,
                        StackCuts& cuts) {
  const Options& options = query.options;
  for (const auto& [expressions, wanted] :
       {std::pair(&options.focus, true), std::pair(&options.show_from, true),
        std::pair(&options.ignore, false), std::pair(&options.hide, false)}) {
    for (const std::string& expression : expressions->expressions) {
      if (!is_exact_filter(expression) || query.environment.cancelled()) continue;
      TRY_ASSIGN(const ExactFilter filter, ExactFilter::parse(expression));
      if (filter.leaf) filter_by_leaf(filter, wanted, profile, frames, query, cuts);
    }
  }
  return {};
}

}  // namespace profscope
