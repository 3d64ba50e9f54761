// The small boxes under a vertex that divide its value by label and by size of allocation.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/query/graph/calls.h"
#include "profile/query/graph/graph.h"

namespace profscope {

class Nodelets {
 public:
  // One pass over the samples. The paths must keep every vertex that will be asked about.
  Nodelets(const Selection& selection, const CallPaths& paths, const Environment& environment);

  // Gives each listed vertex its nodelets of at least `cutoff`. They divide its flat value; or its
  // cumulative value, if its site is among the `ends`.
  void add_to(Graph& graph, const SiteMarks& ends, int64_t cutoff) const;

 private:
  struct Share {
    PathId path;
    LabelSetId labels;  // in drawn_sets_
    SideWeights weights;
  };

  void sum_shares(const Table<LabelSetId, LabelSetId>& drawn, const Environment& environment);

  const Selection& selection_;
  const CallPaths& paths_;
  LabelSetTable drawn_sets_;  // with only the labels that make nodelets
  std::vector<Share> shares_;
};

}  // namespace profscope
