#include "profile/query/flame.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>

#include "profile/query/comparison.h"
#include "profile/query/node_keys.h"
#include "profile/query/paths.h"

namespace profscope {
namespace {

// A box whose children are still to be found. Each level sorts the paths into the other of two
// arrays, so no level allocates.
struct OpenBox {
  FlameBox box;
  int64_t order = 0;  // the larger goes left
  uint32_t count = 0;
  Path* paths = nullptr;
  Path* spare = nullptr;

  void add(const Path& path) {
    ++count;
    box.width += path.width;
    if (path.is_base) {
      box.before -= path.value;
    } else {
      box.after += path.value;
    }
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
    return static_cast<double>(box.start)<to&& static_cast<double>(box.start + box.width)> from;
  }
};

// Opens boxes. Each worker has one of its own.
class alignas(64) BoxOpener {
 public:
  explicit BoxOpener(const Flame& flame)
      : flame_(flame), child_of_node_(flame.selection.nodes().size(), kNoChild) {}

  // Nothing if no child has the key.
  std::optional<OpenBox> child_with_key(OpenBox& parent, std::string_view key) {
    find_children(parent);
    descend(parent, [&](const OpenBox& child) {
      return child.box.width > 0 && node_key(node(child).label()) == key;
    });
    return children_.empty() ? std::nullopt : std::optional(children_.front());
  }

  // Gives `take` the box and those below it, in preorder. One with at most `left_closed` paths
  // comes unopened.
  template <class Take>
  void open(const OpenBox& top, const FlameWindow& window, uint32_t left_closed,
            const Environment& environment, Take take) {
    // An explicit stack, since a profile's may be a million frames deep.
    for (std::vector<OpenBox> pending{top}; !pending.empty() && !environment.cancelled();) {
      OpenBox parent = pending.back();
      pending.pop_back();
      if (parent.count > left_closed) {
        find_children(parent);
        descend(parent, [&](const OpenBox& child) { return window.is_wide_enough(child.box); });
        place_children(parent.box.start);
        std::copy_if(children_.rbegin(), children_.rend(), std::back_inserter(pending),
                     [&](const OpenBox& child) { return window.reaches(child.box); });
      }
      take(parent);
    }
  }

 private:
  static constexpr uint32_t kNoChild = UINT32_MAX;

  // Adds the paths up by their next node, and sets the parent's self value.
  void find_children(OpenBox& parent) {
    children_.clear();
    path_children_.resize(std::max<size_t>(path_children_.size(), parent.count));
    parent.box.self = 0;
    for (uint32_t i = 0; i < parent.count; ++i) {
      // Each path's next frame is in a cache line of its own.
      __builtin_prefetch(parent.paths[std::min(i + 16, parent.count - 1)].first);
      const Path& path = parent.paths[i];
      if (path.length == 0) {
        parent.box.self += path.value;
        path_children_[i] = kNoChild;
        continue;
      }
      const Frame frame = *path.first;
      uint32_t& index = child_of_node_[frame.node()];
      if (index == kNoChild) {
        index = static_cast<uint32_t>(children_.size());
        children_.push_back({{frame.node(), parent.box.depth + 1, true}});
      }
      OpenBox& child = children_[index];
      child.add(path);
      child.box.inlined &= frame.inlined();
      // Both sides of a comparison then have the same order.
      child.order += flame_.side == FlameSide::kChange ? path.width : std::abs(path.value);
      path_children_[i] = index;
    }
    for (const OpenBox& child : children_) child_of_node_[child.box.node] = kNoChild;
  }

  // Gives each wanted child its paths, one frame further on, and drops the other children.
  template <class Predicate>
  void descend(const OpenBox& parent, Predicate is_wanted) {
    uint32_t offset = 0;
    for (OpenBox& child : children_) {
      if (!is_wanted(child)) continue;
      child.paths = parent.spare + offset;
      child.spare = parent.paths + offset;
      offset += std::exchange(child.count, 0);
    }
    for (uint32_t i = 0; offset > 0 && i < parent.count; ++i) {
      if (path_children_[i] == kNoChild) continue;
      OpenBox& child = children_[path_children_[i]];
      if (child.paths == nullptr) continue;
      Path& moved = child.paths[child.count++] = parent.paths[i];
      ++moved.first;
      --moved.length;
    }
    std::erase_if(children_, [](const OpenBox& child) { return child.paths == nullptr; });
  }

  void place_children(int64_t start) {
    std::sort(children_.begin(), children_.end(), [&](const OpenBox& a, const OpenBox& b) {
      if (a.order != b.order) return a.order > b.order;
      return std::tie(node(a).name, a.box.node) < std::tie(node(b).name, b.box.node);
    });
    for (OpenBox& child : children_) {
      child.box.start = start;
      start += child.box.width;
    }
  }

  const Node& node(const OpenBox& open) const { return flame_.selection.nodes()[open.box.node]; }

  const Flame& flame_;
  Table<NodeId, uint32_t> child_of_node_;
  std::vector<OpenBox> children_;
  std::vector<uint32_t> path_children_;
};

Status add_boxes(Flame& flame, std::vector<Path>& paths, const FlameRequest& request,
                 const Environment& environment) {
  std::vector<Path> spare(paths.size());
  OpenBox top{.paths = paths.data(), .spare = spare.data()};
  for (const Path& path : paths) top.add(path);
  std::vector<BoxOpener> openers(environment.executor->workers(), BoxOpener(flame));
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
  const uint32_t largest_branch = top.count / 3;
  std::vector<OpenBox> trunk;
  openers[0].open(top, window, largest_branch, environment,
                  [&](const OpenBox& box) { trunk.push_back(box); });
  std::vector<std::vector<FlameBox>> runs(trunk.size());
  environment.executor->for_each(trunk.size(), [&](size_t index, size_t worker) {
    const auto take = [&](const OpenBox& open) { runs[index].push_back(open.box); };
    if (trunk[index].count > largest_branch) return take(trunk[index]);
    openers[worker].open(trunk[index], window, 0, environment, take);
  });
  if (environment.cancelled()) return cancelled_error();
  for (const auto& run : runs) flame.boxes.insert(flame.boxes.end(), run.begin(), run.end());
  return {};
}

// Of each set of equal paths, the first takes the room of their net value.
void keep_only_changes(Paths& paths) {
  const std::vector<uint32_t> firsts = paths.first_equals();
  std::vector<Path>& all = paths.all();
  for (Path& path : all) path.width = 0;
  for (size_t i = 0; i < all.size(); ++i) all[firsts[i]].width += all[i].value;
  for (Path& path : all) path.width = std::abs(path.width);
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

  Executor& executor = *query.environment.executor;
  NodeMarks pivot;
  if (!request.pivot.empty()) pivot = mark_key(flame.selection, executor, request.pivot);
  Paths paths(flame.selection, executor,
              request.inverted ? Paths::Direction::kFromLeaf : Paths::Direction::kFromRoot,
              request.pivot.empty() ? nullptr : &pivot);
  if (side == FlameSide::kChange) keep_only_changes(paths);
  if (side == FlameSide::kBefore || side == FlameSide::kAfter) {
    for (Path& path : paths.all()) {
      if (path.is_base != (side == FlameSide::kBefore)) path.width = 0;
    }
  }
  TRY(add_boxes(flame, paths.all(), request, query.environment));
  return flame;
}

}  // namespace profscope
