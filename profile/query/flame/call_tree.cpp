#include "profile/query/flame/call_tree.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "profile/base/text.h"
#include "profile/query/flame/nearest_path.h"
#include "profile/query/flame/path_sorter.h"

namespace profscope {
namespace {

constexpr uint32_t kDepthOpenAtFirst = 16;

// When something was last done to a row: 0 for never, kAtFirst, or later.
using StepTime = size_t;
constexpr StepTime kAtFirst = 1;

struct TreeSteps {
  struct OfRow {
    StepTime opened = 0;
    StepTime closed = 0;
    StepTime starred = 0;
  };
  std::unordered_map<std::string_view, OfRow> rows;
  std::string_view revealed_key;
  StepTime revealed = 0;

  explicit TreeSteps(std::string_view text) {
    StepTime time = kAtFirst;
    for (std::string_view step : split(text, '.')) {
      ++time;
      if (consume_prefix(step, "_")) {
        revealed_key = step;
        revealed = time;
      } else if (consume_prefix(step, "-")) {
        rows[step].closed = time;
      } else if (consume_prefix(step, "*")) {
        rows[step].starred = time;
      } else {
        rows[step].opened = time;
      }
    }
  }

  OfRow of(std::string_view id) const {
    const auto found = rows.find(id);
    return found == rows.end() ? OfRow() : found->second;
  }
};

// A row that is still to be listed. Opening it sorts its paths into `spare`.
struct PendingRow {
  CallRow row;
  std::span<Path> paths{};
  Path* spare = nullptr;
  StepTime starred = 0;  // of the heaviest path that it lies on
  bool leads_to_revealed = false;
};

class CallTreeBuilder {
 public:
  CallTreeBuilder(const Query& query, const Selection& selection, bool inverted,
                  std::string_view steps)
      : query_(query),
        selection_(selection),
        inverted_(inverted),
        steps_(steps),
        paths_(selection, query.environment,
               inverted ? Paths::Direction::kFromLeaf : Paths::Direction::kFromRoot, nullptr),
        spare_(paths_.all.size()),
        sorter_(paths_.end, *query.environment.executor) {}

  Result<CallTree> build() && {
    if (steps_.revealed != 0) {
      TRY_ASSIGN(revealed_, nearest_path(query_, selection_, paths_, {&steps_.revealed_key, 1}));
    }
    const CallRow root{.id = inverted_ ? "leaves" : "roots"};
    push_children({root, paths_.all, spare_.data(), inverted_ ? 0 : kAtFirst, true}, -1, 0);
    while (!pending_.empty() && !query_.environment.cancelled()) {
      PendingRow next = std::move(pending_.back());
      pending_.pop_back();
      list(next);
    }
    return std::move(tree_);
  }

 private:
  void list(PendingRow& next) {
    CallRow& row = next.row;
    const TreeSteps::OfRow steps = steps_.of(row.id);
    if (next.starred == kAtFirst && row.depth >= kDepthOpenAtFirst) next.starred = 0;
    next.starred = std::max(next.starred, steps.starred);
    if (next.leads_to_revealed && row.depth + 1 == revealed_.size()) {
      tree_.revealed = tree_.rows.size();
      next.leads_to_revealed = false;
    }
    const StepTime opened =
        std::max({steps.opened, next.starred, next.leads_to_revealed ? steps_.revealed : 0});
    row.is_open = row.has_children && opened > steps.closed;
    if (row.is_open) push_children(next, std::ssize(tree_.rows), row.depth + 1);
    tree_.rows.push_back(std::move(row));
  }

  void push_children(const PendingRow& parent, int64_t index, uint32_t depth) {
    const size_t first = pending_.size();
    size_t used = 0;
    for (Fork* fork : sorter_.find_forks(parent.paths, 0)) {
      const NodeId node = fork->frame.node();
      if (node == paths_.end) continue;
      fork->destination = parent.spare + used;
      pending_.push_back({.row = {.node = node,
                                  .id = node_key(parent.row.id + selection_.nodes()[node].label()),
                                  .depth = depth,
                                  .parent = index,
                                  .inlined = fork->frame.inlined(),
                                  .cum = fork->sums.values},
                          .paths = {fork->destination, fork->sums.count},
                          .spare = parent.paths.data() + used,
                          .leads_to_revealed = parent.leads_to_revealed &&
                                               depth < revealed_.size() &&
                                               revealed_[depth] == node});
      used += fork->sums.count;
    }
    sorter_.move(parent.paths);

    const std::span<PendingRow> children = std::span(pending_).subspan(first);
    for (PendingRow& child : children) measure(child);
    std::sort(children.rbegin(), children.rend(),
              [&](const PendingRow& a, const PendingRow& b) { return rank(a.row) < rank(b.row); });
    if (!children.empty()) children.back().starred = parent.starred;
  }

  // From the leaves, all of a first row's value is flat, and none of its callers'.
  void measure(PendingRow& child) const {
    CallRow& row = child.row;
    for (const Path& path : child.paths) {
      const bool ends_here = path.next->node() == paths_.end;
      row.has_children |= !ends_here;
      if (inverted_ ? row.depth == 0 : ends_here) row.flat[path.side()] += path.value;
    }
  }

  std::tuple<int64_t, int64_t, std::string_view, NodeId> rank(const CallRow& row) const {
    const int64_t after = selection_.normalization(row.cum.after);
    return {-std::abs(after - row.cum.before), -std::abs(after), selection_.nodes()[row.node].name,
            row.node};
  }

  const Query& query_;
  const Selection& selection_;
  bool inverted_;
  TreeSteps steps_;
  Paths paths_;
  std::vector<Path> spare_;
  PathSorter sorter_;
  std::vector<NodeId> revealed_;
  std::vector<PendingRow> pending_;  // the next row last; a stack may be a million frames deep
  CallTree tree_;
};

}  // namespace

Result<Shared<CallTree>> build_call_tree(const Query& query, const Selection& selection,
                                         bool inverted, std::string_view steps) {
  return cached<CallTree>(
      query, CacheKey("call tree", selection.key, inverted, steps),
      [&](const Query& own) { return CallTreeBuilder(own, selection, inverted, steps).build(); });
}

}  // namespace profscope
