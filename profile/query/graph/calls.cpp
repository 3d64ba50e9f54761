#include "profile/query/graph/calls.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "profile/base/blocks.h"
#include "profile/base/hash.h"

namespace profscope {
namespace {

constexpr size_t kPathsPerTask = 2048;

Call as_call(Call call) { return call; }
Call as_call(Frame frame) { return {(frame.bits() & ~1U) << 1 | (frame.bits() & 1)}; }

// Leaves the dropped sites out of frames or calls.
class CallTrimmer {
 public:
  CallTrimmer(const SiteMarks& kept, bool is_tree) : kept_(kept), is_tree_(is_tree) {}

  // Leaf first, and valid until the next use.
  template <class Item>
  std::span<const Call> trim(std::span<const Item> items) {
    if (calls_.size() < items.size()) calls_.resize(2 * items.size());
    const uint8_t* const kept = std::to_address(kept_.begin());
    Call* const end = calls_.data() + calls_.size();
    Call* first = end;
    // With no branch: which sites are kept follows no pattern that a processor could learn.
    uint32_t gap = 0;
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      const Call call = as_call(*item);
      const uint32_t is_kept = kept[index_of(call.site())];
      first[-1].bits = call.bits | gap;
      first -= is_kept;
      gap = (is_kept - 1) & Call::kIndirect;
    }
    if (is_tree_) unmark_bridged_calls(items, end);
    return {first, end};
  }

  template <class Item>
  bool keeps_leaf(std::span<const Item> items) const {
    return !items.empty() && kept_[as_call(items.front()).site()] != 0;
  }

 private:
  // As in pprof, an edge of a tree is inline only if every call that it stands for is.
  template <class Item>
  void unmark_bridged_calls(std::span<const Item> items, Call* end) const {
    bool is_inlined = true;
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      const Call call = as_call(*item);
      is_inlined &= (call.bits & Call::kInlined) != 0;
      if (kept_[call.site()] == 0) continue;
      --end;
      if (!std::exchange(is_inlined, true)) end->bits &= ~Call::kInlined;
    }
  }

  const SiteMarks& kept_;
  bool is_tree_;
  std::vector<Call> calls_;
};

template <class IsCounted>
void add_calls(std::span<const Call> calls, const SideWeights& weights, PairTotals& totals,
               IsCounted is_counted) {
  totals.begin_stack(weights);
  for (size_t i = calls.size(); i-- > 1;) {
    const SiteId caller = calls[i].site();
    const Call call = calls[i - 1];
    if (!is_counted(call.site()) || caller == call.site()) continue;
    // Marks add up as a union, so "inlined in all" is kept as "called in any".
    totals.add(index_of(caller), index_of(call.site()), (call.bits & 3) ^ Call::kInlined);
  }
}

template <class Worker>
CallTotals join_totals(std::vector<Worker>& workers) {
  for (size_t i = 1; i < workers.size(); ++i) workers[0].totals.absorb(workers[i].totals);
  CallTotals entries = std::move(workers[0].totals).entries();
  for (PairTotals::Entry& entry : entries) entry.marks ^= Call::kInlined;
  return entries;
}

}  // namespace

CallTotals count_calls(const Sites& sites, const SiteMarks& kept, const SiteMarks& callees,
                       const Environment& environment) {
  struct Worker {
    CallTrimmer trimmer;
    std::vector<Frame> scratch{};
    PairTotals totals{};
  };
  const Selection& selection = sites.selection();
  std::vector<Worker> workers = selection.for_each_stack(
      environment,
      [&] {
        return Worker{{kept, sites.is_tree()}};
      },
      [&](Worker& worker, StackId stack) {
        add_calls(worker.trimmer.trim(sites.frames(stack, worker.scratch)),
                  selection.sums->weights(stack), worker.totals,
                  [&](SiteId site) { return callees[site] != 0; });
      });
  return join_totals(workers);
}

// One worker's paths. Two workers may find the same one, which does no harm.
class CallPaths::Interner {
 public:
  Interner(const SiteMarks& kept, bool is_tree) : trimmer_(kept, is_tree) {}

  // `item` is the stack or the longer path that `calls` are of.
  template <class Item>
  void add(uint32_t item, std::span<const Item> calls, bool has_leaf, const SideWeights& weights) {
    const std::span<const Call> kept = trimmer_.trim(calls);
    const bool keeps_leaf = has_leaf && trimmer_.keeps_leaf(calls);
    const Fingerprint print =
        fingerprint_of({reinterpret_cast<const char*>(kept.data()), kept.size_bytes()});
    const auto equals = [&](PathId id) {
      return paths[id].fingerprint == print.high && paths[id].keeps_leaf == keeps_leaf;
    };
    const PathId path = index_.find_or_add(print.low, equals, [&] {
      const std::span<Call> stored = store.add(kept.size());
      std::copy(kept.begin(), kept.end(), stored.begin());
      return paths.add({stored, keeps_leaf, print.high});
    });
    paths[path].weights += weights;
    items.emplace_back(item, path);
  }

  Table<PathId, Path> paths;
  SpanStore<Call> store;
  std::vector<std::pair<uint32_t, PathId>> items;
  std::vector<Frame> scratch;

 private:
  CallTrimmer trimmer_;
  HashIndex<PathId> index_;
};

template <class Renumber>
void CallPaths::join(std::vector<Interner> interners, Renumber renumber) {
  for (Interner& interner : interners) {
    for (const auto& [item, path] : interner.items) {
      renumber(item, id_at<PathId>(paths_.size() + index_of(path)));
    }
    paths_.reserve(paths_.size() + interner.paths.size());
    for (const Path& path : interner.paths) paths_.add(path);
    stores_.push_back(std::move(interner.store));
  }
}

CallPaths CallPaths::of(const Sites& sites, const SiteMarks& kept, const Environment& environment) {
  const Selection& selection = sites.selection();
  CallPaths all;
  all.is_tree_ = sites.is_tree();
  all.of_stacks_.resize(selection.profile.stacks.size(), kUnselected);
  all.join(selection.for_each_stack(
               environment, [&] { return Interner(kept, sites.is_tree()); },
               [&](Interner& interner, StackId stack) {
                 interner.add(index_of(stack), sites.frames(stack, interner.scratch), true,
                              selection.sums->weights(stack));
               }),
           [&](uint32_t stack, PathId path) { all.of_stacks_[id_at<StackId>(stack)] = path; });
  return all;
}

CallPaths CallPaths::through(const SiteMarks& kept, Executor& executor) const {
  CallPaths fewer;
  fewer.is_tree_ = is_tree_;
  Table<PathId, PathId> renumbered(paths_.size(), kUnselected);
  fewer.join(for_each_with_state(
                 executor, paths_.size(), kPathsPerTask, [&] { return Interner(kept, is_tree_); },
                 [&](Interner& interner, size_t at) {
                   const auto id = id_at<PathId>(at);
                   if (id == kUnselected) return;
                   interner.add(index_of(id), calls(id), keeps_leaf(id), paths_[id].weights);
                 }),
             [&](uint32_t old, PathId path) { renumbered[id_at<PathId>(old)] = path; });
  fewer.of_stacks_ = of_stacks_;
  for (PathId& path : fewer.of_stacks_) path = renumbered[path];
  return fewer;
}

CallTotals CallPaths::count_calls(Executor& executor) const {
  struct Worker {
    PairTotals totals;
  };
  std::vector<Worker> workers = for_each_with_state(
      executor, paths_.size(), kPathsPerTask, [] { return Worker(); },
      [&](Worker& worker, size_t at) {
        const Path& path = paths_[id_at<PathId>(at)];
        add_calls(path.calls, path.weights, worker.totals, [](SiteId) { return true; });
      });
  return join_totals(workers);
}

}  // namespace profscope
