#include "profile/query/flame/flame.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>

#include "profile/base/uninitialized.h"
#include "profile/query/flame/nearest_path.h"
#include "profile/query/flame/path_sorter.h"
#include "profile/query/flame/paths.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/totals/comparison.h"
#include "profile/query/totals/followed_keys.h"

namespace profscope {
namespace {

constexpr size_t kLongestSpine = 256;

// A box, with its paths if its children are still to be found. They are then sorted into the other
// of two arrays, so no level allocates.
struct OpenBox {
  FlameBox box;
  int64_t order = 0;  // the larger goes left
  std::span<Path> paths{};
  Path* spare = nullptr;

  BySide<int64_t> widths{};  // of the sides that are drawn, as recorded

  static OpenBox of(NodeId node, bool inlined, uint32_t depth, const PathSums& sums,
                    const Flame& flame) {
    const BySide<int64_t> widths{flame.side == FlameSide::kBefore ? 0 : sums.widths.after,
                                 flame.side == FlameSide::kAfter ? 0 : sums.widths.before};
    return {.box = {.node = node,
                    .depth = depth,
                    .inlined = inlined,
                    .width = width_of(widths, flame),
                    .before = sums.values.before,
                    .after = flame.selection.normalization(sums.values.after),
                    .recorded_after = sums.values.after},
            // The order counts both sides of a comparison, so that it is the same on each.
            .order = width_of(sums.widths, flame),
            .widths = widths};
  }

  static int64_t width_of(const BySide<int64_t>& widths, const Flame& flame) {
    if (flame.side == FlameSide::kChange) return widths.before + widths.after;  // already scaled
    return widths.before + flame.selection.normalization(widths.after);
  }
};

// The part of the zoomed box that is drawn, in the unit of the values.
struct FlameWindow {
  double from = 0;
  double to = 0;
  double pixel = 0;

  bool is_wide_enough(const FlameBox& box) const {
    return box.width > 0 && static_cast<double>(box.width) >= pixel;
  }
  bool reaches(const FlameBox& box) const {
    const auto start = static_cast<double>(box.start);
    const auto end = static_cast<double>(box.start + box.width);
    return start < to && end > from;
  }
};

// Opens boxes. Each worker has one of its own.
class alignas(64) BoxOpener {
 public:
  BoxOpener(const Flame& flame, NodeId end, Executor& executor)
      : flame_(flame), end_(end), sorter_(end, executor) {}

  // Nothing if no child has the key.
  std::optional<OpenBox> child_with_key(OpenBox& parent, std::string_view key) {
    std::copy(parent.paths.begin(), parent.paths.end(), parent.spare);
    // On a copy, since the paths must stay unread if there is no such child.
    const OpenBox copy{parent.box, 0, {parent.spare, parent.paths.size()}, parent.paths.data()};
    begin_opening(copy, 0);
    find_children(parent.box, 0, [&](const FlameBox& child) {
      return child.width > 0 && node_key(node(child).label()) == key;
    });
    if (children_.empty()) return std::nullopt;
    sorter_.move(copy.paths);
    return children_.front();
  }

  // Gives `take` the box and those below it, in preorder. One with at most `left_closed` paths
  // comes unopened, and only such a one has any.
  template <class Take>
  void open(const OpenBox& top, const FlameWindow& window, size_t left_closed,
            const Environment& environment, Take take) {
    // An explicit stack, since a profile's may be a million frames deep.
    for (std::vector<OpenBox> pending{top}; !pending.empty() && !environment.cancelled();) {
      const OpenBox next = pending.back();
      pending.pop_back();
      if (next.paths.size() > left_closed) {
        open_along_spine(next, window, pending);
      } else {
        take(next);
      }
    }
  }

 private:
  // Pushes the box, the spine's boxes below it, and all their other children, the leftmost last.
  void open_along_spine(const OpenBox& top, const FlameWindow& window,
                        std::vector<OpenBox>& pending) {
    begin_opening(top, kLongestSpine);
    const auto is_opened = [](const OpenBox& open) { return open.paths.empty(); };
    leading_.assign(1, {top.box});
    for (uint32_t level = 0;; ++level) {
      FlameBox& parent = leading_.back().box;
      find_children(parent, level, [&](const FlameBox& box) { return window.is_wide_enough(box); });
      place_children(parent);
      std::erase_if(children_, [&](const OpenBox& child) { return !window.reaches(child.box); });
      const auto on_spine = std::find_if(children_.begin(), children_.end(), is_opened);
      const auto trailing = on_spine == children_.end() ? children_.begin() : on_spine + 1;
      pending.insert(pending.end(), children_.rbegin(), std::make_reverse_iterator(trailing));
      if (on_spine == children_.end()) break;
      leading_.insert(leading_.end(), children_.begin(), trailing);
    }
    pending.insert(pending.end(), leading_.rbegin(), leading_.rend());
    sorter_.move(top.paths);
  }

  void begin_opening(const OpenBox& top, size_t longest_spine) {
    forks_ = sorter_.find_forks(top.paths, longest_spine);
    free_paths_ = top.spare;
    free_spare_ = top.paths.data();
    below_.assign(sorter_.spine().size() + 1, {});
    for (const Fork* fork : forks_) below_[fork->level].add(fork->sums);
    for (size_t level = below_.size() - 1; level > 0; --level) below_[level - 1].add(below_[level]);
  }

  // Lists the wanted children of the spine's box at `level`, and sets its self value.
  template <class Predicate>
  void find_children(FlameBox& parent, uint32_t level, Predicate is_wanted) {
    const auto child_of = [&](Frame frame, const PathSums& sums) {
      return OpenBox::of(frame.node(), frame.inlined(), parent.depth + 1, sums, flame_);
    };
    children_.clear();
    for (; !forks_.empty() && forks_.front()->level == level; forks_ = forks_.subspan(1)) {
      Fork& fork = *forks_.front();
      OpenBox child = child_of(fork.frame, fork.sums);
      if (child.box.node == end_) {
        parent.self = child.box.value();
      } else if (is_wanted(child.box)) {
        fork.destination = std::exchange(free_paths_, free_paths_ + fork.sums.count);
        child.paths = {fork.destination, fork.sums.count};
        child.spare = std::exchange(free_spare_, free_spare_ + fork.sums.count);
        children_.push_back(child);
      }
    }
    if (level == sorter_.spine().size()) return;
    const OpenBox child = child_of(sorter_.spine()[level], below_[level + 1]);
    if (is_wanted(child.box)) children_.push_back(child);
  }

  void place_children(const FlameBox& parent) {
    std::sort(children_.begin(), children_.end(), [&](const OpenBox& a, const OpenBox& b) {
      if (a.order != b.order) return a.order > b.order;
      return std::tie(node(a.box).name, a.box.node) < std::tie(node(b.box).name, b.box.node);
    });
    // Normalizing rounds each edge and not each width, or the errors would add up along the row.
    BySide<int64_t> widths;
    int64_t start = parent.start;
    for (OpenBox& child : children_) {
      const int64_t end =
          parent.start + std::min(parent.width, OpenBox::width_of(widths += child.widths, flame_));
      child.box.start = start;
      child.box.width = end - start;
      start = end;
    }
  }

  const Node& node(const FlameBox& box) const { return flame_.selection.nodes()[box.node]; }

  const Flame& flame_;
  NodeId end_;
  PathSorter sorter_;
  // Of the box being opened.
  std::span<Fork* const> forks_;  // those of the levels still to come
  std::vector<PathSums> below_;   // of the paths that reach each level
  Path* free_paths_ = nullptr;
  Path* free_spare_ = nullptr;
  std::vector<OpenBox> children_;
  std::vector<OpenBox> leading_;  // in preorder, up to the spine's latest box
};

Status add_boxes(Flame& flame, Paths& paths, const FlameRequest& request,
                 const Environment& environment) {
  PathSums all;
  for (const Path& path : paths.all) all.add(path);
  const auto spare = uninitialized_array<Path>(all.count);
  OpenBox top = OpenBox::of(kNone<NodeId>, false, 0, all, flame);
  top.paths = paths.all;
  top.spare = spare.get();
  std::vector<BoxOpener> openers(environment.executor->workers(),
                                 BoxOpener(flame, paths.end, *environment.executor));
  for (const std::string_view key : request.zoom) {
    const std::optional<OpenBox> child = openers[0].child_with_key(top, key);
    if (!child) break;
    flame.boxes.push_back(std::exchange(top, *child).box);
    ++flame.zoom_depth;
  }

  const auto span = static_cast<double>(top.box.width);
  const FlameWindow window{
      span * request.from, span * request.to,
      span * (request.to - request.from) / static_cast<double>(request.pixels)};
  // The trunk is opened here, and its branches in parallel.
  const size_t largest_branch = top.paths.size() / 3;
  std::vector<OpenBox> trunk;
  openers[0].open(top, window, largest_branch, environment,
                  [&](const OpenBox& box) { trunk.push_back(box); });
  std::vector<std::vector<FlameBox>> runs(trunk.size());
  environment.executor->for_each(trunk.size(), [&](size_t index, size_t worker) {
    openers[worker].open(trunk[index], window, 0, environment,
                         [&](const OpenBox& open) { runs[index].push_back(open.box); });
  });
  if (environment.cancelled()) return cancelled_error();
  for (const auto& run : runs) flame.boxes.insert(flame.boxes.end(), run.begin(), run.end());
  return {};
}

// Of each set of equal paths, the first takes the room of their net value.
void keep_only_changes(Paths& paths, const Selection& selection) {
  const std::vector<uint32_t> firsts = paths.first_equals();
  std::vector<Path>& all = paths.all;
  std::vector<BySide<int64_t>> sums(all.size());
  for (size_t i = 0; i < all.size(); ++i) sums[firsts[i]][all[i].side()] += all[i].value;
  for (size_t i = 0; i < all.size(); ++i) {
    const int64_t change = selection.normalization(sums[i].after) - sums[i].before;
    all[i].width = static_cast<uint64_t>(std::abs(change)) & INT64_MAX;
  }
}

FlameSide settled_side(const Selection& selection, FlameSide asked) {
  if (!selection.is_comparison) return FlameSide::kBoth;
  if (asked != FlameSide::kAutomatic) return asked;
  return measures_memory(selection.type()) ? FlameSide::kChange : FlameSide::kBoth;
}

}  // namespace

Result<Flame> build_flame(const Query& query, const FlameRequest& request) {
  Query summing = query;
  summing.options.mean = false;  // means do not add up to their parent's
  TRY_ASSIGN(Selection selection, select_samples(summing));
  const FlameSide side = settled_side(selection, request.side);
  Flame flame{std::move(selection), side};

  NodeMarks pivot;
  if (!request.pivot.empty()) {
    TRY_ASSIGN(pivot, follow_key(summing, flame.selection, request.pivot));
  }
  const auto unread_paths = [&] {
    Paths paths(flame.selection, query.environment,
                request.inverted ? Paths::Direction::kFromLeaf : Paths::Direction::kFromRoot,
                request.pivot.empty() ? nullptr : &pivot);
    if (side == FlameSide::kChange) keep_only_changes(paths, flame.selection);
    return paths;
  };
  Paths paths = unread_paths();
  TRY(add_boxes(flame, paths, request, query.environment));
  if (flame.zoom_depth == request.zoom.size()) return flame;

  // The zoom was made under other options.
  paths = unread_paths();
  TRY_ASSIGN(const auto nodes, nearest_path(summing, flame.selection, paths, request.zoom));
  std::vector<std::string> keys;
  keys.reserve(nodes.size());
  for (const NodeId node : nodes) keys.push_back(node_key(flame.selection.nodes()[node].label()));
  FlameRequest moved = request;
  moved.zoom.assign(keys.begin(), keys.end());
  flame.boxes.clear();
  flame.zoom_depth = 0;
  TRY(add_boxes(flame, paths, moved, query.environment));
  return flame;
}

}  // namespace profscope
