#include "profile/query/graph/call_paths.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "profile/base/hash.h"

namespace profscope {

class CallPaths::Interner {
 public:
  Interner(const SiteMarks& kept, bool is_tree) : kept_(kept) {
    paths.is_tree_ = is_tree;
    // No stack's path is equal to kUnselected's, which is not in the index.
    paths.calls_.add(std::vector<Call>(1));
    paths.weights_.add({});
  }

  // Adds the weights to the path that is left of `items`, for which call_of(item) gives calls.
  template <class Item, class CallOf>
  PathId add(Call below, std::span<const Item> items, CallOf call_of, const SideWeights& weights) {
    if (scratch_.size() < items.size() + 2) scratch_.resize(2 * items.size() + 2);
    // As in pprof, an edge of a tree is inline only if every call that it stands for is.
    const uint32_t passed_on = paths.is_tree_ ? Call::kNotInlined : 0;
    const uint8_t* const kept = std::to_address(kept_.begin());
    Call* out = scratch_.data();
    uint32_t last = below.bits;
    for (const Item item : items) {
      // With no branch: which sites are kept follows no pattern that a processor could learn.
      const Call call = call_of(item);
      const uint32_t is_kept = kept[index_of(call.site())];
      out->bits = last;
      out += is_kept;
      const uint32_t skipped = last | Call::kIndirect | (call.bits & passed_on);
      last = skipped ^ ((skipped ^ call.bits) & -is_kept);
    }
    out->bits = last;
    const PathId path = intern({scratch_.data(), out + 1});
    paths.weights_[path] += weights;
    return path;
  }

  CallPaths paths;

 private:
  PathId intern(std::span<const Call> calls) {
    const auto equals = [&](PathId id) {
      const std::span<const Call> known = paths.calls_[id];
      return known.size() == calls.size() &&
             std::memcmp(known.data(), calls.data(), calls.size_bytes()) == 0;
    };
    return index_.find_or_add(hash_items(calls), equals, [&] {
      paths.calls_.add(calls);
      return paths.weights_.add({});
    });
  }

  const SiteMarks& kept_;
  HashIndex<PathId> index_;
  std::vector<Call> scratch_;
};

CallPaths CallPaths::of(const Sites& sites, const SiteMarks& kept, const Environment& environment) {
  struct Worker {
    Interner interner;
    std::vector<Frame> scratch{};
    std::vector<std::pair<StackId, PathId>> stacks{};
  };
  const Selection& selection = sites.selection();
  const auto call_of = [](Frame frame) {
    return Call{index_of(frame.node()) << 2 | (frame.inlined() ? 0 : Call::kNotInlined)};
  };
  const std::vector<Worker> workers = selection.for_each_stack(
      environment, [&] { return Worker{Interner(kept, sites.is_tree())}; },
      [&](Worker& worker, StackId stack) {
        worker.stacks.emplace_back(
            stack, worker.interner.add({}, sites.frames(stack, worker.scratch), call_of,
                                       selection.sums->weights(stack)));
      });

  // Two workers may have found the same path, which does no harm.
  CallPaths all;
  all.is_tree_ = sites.is_tree();
  all.of_stacks_.resize(selection.profile.stacks.size(), kUnselected);
  for (const Worker& worker : workers) {
    const CallPaths& found = worker.interner.paths;
    for (const auto& [stack, path] : worker.stacks) {
      all.of_stacks_[stack] = id_at<PathId>(all.weights_.size() + index_of(path));
    }
    for (const PathId path : found.ids()) {
      all.calls_.add(found.calls_[path]);
      all.weights_.add(found.weights_[path]);
    }
  }
  return all;
}

CallPaths CallPaths::through(const SiteMarks& kept) const {
  Interner interner(kept, is_tree_);
  Table<PathId, PathId> renumbered;
  for (const PathId path : ids()) {
    renumbered.add(path == kUnselected ? path
                                       : interner.add(
                                             calls_[path][0], calls(path),
                                             [](Call call) { return call; }, weights_[path]));
  }
  interner.paths.of_stacks_ = of_stacks_;
  for (PathId& path : interner.paths.of_stacks_) path = renumbered[path];
  return std::move(interner.paths);
}

std::vector<PairTotals::Entry> CallPaths::edges(Executor& executor) const {
  constexpr size_t kPathsPerTask = 2048;
  struct alignas(64) Worker {
    PairTotals totals;
  };
  std::vector<Worker> workers(executor.workers());
  executor.for_each(weights_.size() / kPathsPerTask + 1, [&](size_t task, size_t worker) {
    PairTotals& totals = workers[worker].totals;
    const size_t end = std::min(weights_.size(), (task + 1) * kPathsPerTask);
    for (size_t at = task * kPathsPerTask; at < end; ++at) {
      const std::span<const Call> path = calls(id_at<PathId>(at));
      totals.begin_stack(weights_[id_at<PathId>(at)]);
      for (size_t i = path.size(); i-- > 1;) {
        const SiteId caller = path[i].site();
        const Call call = path[i - 1];
        if (caller != call.site())
          totals.add(index_of(caller), index_of(call.site()), call.marks());
      }
    }
  });
  for (size_t i = 1; i < workers.size(); ++i) workers[0].totals.absorb(workers[i].totals);
  return std::move(workers[0].totals).entries();
}

}  // namespace profscope
