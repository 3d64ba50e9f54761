#include "profile/query/flame/nearest_path.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "profile/base/hash.h"
#include "profile/query/totals/followed_keys.h"

namespace profscope {
namespace {

using PathSteps = std::vector<std::vector<NodeId>>;  // the nodes that each may be, in order

// The start of a path, as far as it follows the steps.
struct PathStart {
  const Frame* frames = nullptr;
  size_t length = 0;
  size_t steps = 0;
  uint64_t hash = 0;
  uint64_t width = 0;

  auto rank() const { return std::tuple(steps, length == steps, width, hash); }
};

// With `may_lack_roots`, the path may begin at any step.
PathStart follow_steps(const Frame* frames, NodeId end, const PathSteps& steps,
                       bool may_lack_roots) {
  const auto is_step = [&](size_t step, size_t at) {
    return std::binary_search(steps[step].begin(), steps[step].end(), frames[at].node());
  };
  size_t next = 0;
  while (may_lack_roots && next < steps.size() && !is_step(next, 0)) ++next;
  if (next == steps.size()) next = 0;
  PathStart start{frames};
  uint64_t hash = 0;
  for (size_t at = 0; next < steps.size() && frames[at].node() != end; ++at) {
    hash = hash_fields(hash + 1, frames[at].node());
    if (is_step(next, at)) start = {frames, at + 1, ++next, hash};
  }
  return start;
}

}  // namespace

Result<std::vector<NodeId>> nearest_path(const Query& query, const Selection& selection,
                                         const Paths& paths,
                                         std::span<const std::string_view> keys) {
  TRY_ASSIGN(PathSteps followed, follow_keys(query, selection, keys));
  PathSteps steps;
  for (std::vector<NodeId>& nodes : followed) {
    const bool is_collapsed =
        selection.collapse_recursion && std::find(steps.begin(), steps.end(), nodes) != steps.end();
    if (!nodes.empty() && !is_collapsed) steps.push_back(std::move(nodes));
  }

  PathStart best;
  std::unordered_map<uint64_t, uint64_t> widths;
  for (const Path& path : paths.all) {
    PathStart start = follow_steps(path.next, paths.end, steps, !query.options.show_from.empty());
    if (start.steps < best.steps) continue;
    start.width = widths[start.hash] += path.width;
    if (start.rank() > best.rank()) best = start;
  }
  std::vector<NodeId> nodes;
  for (const Frame frame : std::span(best.frames, best.length)) nodes.push_back(frame.node());
  return nodes;
}

}  // namespace profscope
