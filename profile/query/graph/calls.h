// The calls in the selected stacks, between the sites that a graph keeps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/span_store.h"
#include "profile/query/graph/graph_sites.h"
#include "profile/query/graph/pair_totals.h"

namespace profscope {

using SiteMarks = Table<SiteId, uint8_t>;

// A kept site in a stack, and how the nearest kept site above it reached it.
struct Call {
  static constexpr uint32_t kInlined = 1;
  static constexpr uint32_t kIndirect = 2;  // dropped frames lie between the two

  uint32_t bits;

  SiteId site() const { return id_at<SiteId>(bits >> 2); }
};

// A caller and a callee each. The marks are kIndirect if any call was, and kInlined if all were.
using CallTotals = std::vector<PairTotals::Entry>;

// Only the calls into `callees` are counted.
CallTotals count_calls(const Sites& sites, const SiteMarks& kept, const SiteMarks& callees,
                       const Environment& environment);

enum class PathId : uint32_t {};

// The stacks without their dropped sites. Many become equal, so a drawing, which trims and counts
// several times, works on these paths and walks the stacks only once.
class CallPaths {
 public:
  static constexpr PathId kUnselected{0};  // the path of the stacks that the selection drops

  static CallPaths of(const Sites& sites, const SiteMarks& kept, const Environment& environment);
  // The same paths through fewer sites.
  CallPaths through(const SiteMarks& kept, Executor& executor) const;
  CallTotals count_calls(Executor& executor) const;

  IdRange<PathId> ids() const { return paths_.ids(); }
  const Table<StackId, PathId>& of_stacks() const { return of_stacks_; }
  std::span<const Call> calls(PathId path) const { return paths_[path].calls; }  // leaf first
  // Whether the first call is the leaf of its stacks.
  bool keeps_leaf(PathId path) const { return paths_[path].keeps_leaf; }

 private:
  struct Path {
    std::span<const Call> calls{};
    bool keeps_leaf = false;
    uint64_t fingerprint = 0;
    SideWeights weights{};
  };
  class Interner;

  // Calls renumber(item, path) for each item that an interner was given.
  template <class Renumber>
  void join(std::vector<Interner> interners, Renumber renumber);

  bool is_tree_ = false;
  Table<PathId, Path> paths_ = Table<PathId, Path>(1);
  std::vector<SpanStore<Call>> stores_;
  Table<StackId, PathId> of_stacks_;
};

}  // namespace profscope
