// The stacks as a trimmed graph sees them. Once the dropped sites are left out, most stacks become
// equal, so edges and labels are counted over far fewer paths than there are stacks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/query/graph/graph_sites.h"
#include "profile/query/graph/pair_totals.h"

namespace profscope {

enum class PathId : uint32_t {};

using SiteMarks = Table<SiteId, uint8_t>;

// A kept site on a path, and how the nearest kept site above it reached it.
struct Call {
  static constexpr uint32_t kNotInlined = 1;
  static constexpr uint32_t kIndirect = 2;  // dropped frames lie between the two

  uint32_t bits = 0;

  SiteId site() const { return id_at<SiteId>(bits >> 2); }
  uint32_t marks() const { return bits & (kNotInlined | kIndirect); }
  bool operator==(const Call&) const = default;
};

class CallPaths {
 public:
  // One pass over the selection's stacks.
  static CallPaths of(const Sites& sites, const SiteMarks& kept, const Environment& environment);
  // The same paths through fewer sites.
  CallPaths through(const SiteMarks& kept) const;

  IdRange<PathId> ids() const { return weights_.ids(); }
  // A stack that the selection drops has kUnselected.
  static constexpr PathId kUnselected{0};
  const Table<StackId, PathId>& of_stacks() const { return of_stacks_; }
  // Leaf first.
  std::span<const Call> calls(PathId path) const { return calls_[path].subspan(1); }
  // Whether the first call is the leaf of its stacks.
  bool keeps_leaf(PathId path) const { return (calls_[path][0].bits & Call::kIndirect) == 0; }

  // Each caller and callee, with the union of their calls' marks.
  std::vector<PairTotals::Entry> edges(Executor& executor) const;

 private:
  class Interner;

  bool is_tree_ = false;
  // Each path begins with a call of no site, which stands for what lies below its first.
  ListTable<PathId, Call> calls_;
  Table<PathId, SideWeights> weights_;
  Table<StackId, PathId> of_stacks_;
};

}  // namespace profscope
