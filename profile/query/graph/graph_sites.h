// Sites: the candidates for a graph's vertices.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/hash.h"
#include "profile/base/table.h"
#include "profile/query/graph/pair_totals.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/node_totals.h"

namespace profscope {

// A node; or in a call tree, a node together with all its callers.
enum class SiteId : uint32_t {};

// Outside a call tree.
inline SiteId site_of(NodeId node) { return id_at<SiteId>(index_of(node)); }

class Sites {
 public:
  Sites(const Selection& selection, Executor& executor, bool call_tree);

  const Selection& selection() const { return selection_; }
  bool is_tree() const { return is_tree_; }
  size_t size() const { return totals_.size(); }
  IdRange<SiteId> ids() const { return {size()}; }
  NodeId node(SiteId site) const {
    return is_tree_ ? branches_[site].node : id_at<NodeId>(index_of(site));
  }
  const NodeTotal& total(SiteId site) const { return totals_[id_at<NodeId>(index_of(site))]; }
  // These two take a sample with weight. Its frames, leaf first, where each node stands for a site:
  std::span<const Frame> frames(const SelectedSample& sample, std::vector<Frame>& scratch) const;
  // The site of its leaf; kNone if it has no frames.
  SiteId leaf(const SelectedSample& sample, std::vector<Frame>& scratch) const;

 private:
  struct Branch {
    SiteId caller;
    NodeId node;
    bool operator==(const Branch&) const = default;
  };

  void add_to_tree(std::span<const Frame> frames, const Weight& weight);

  const Selection& selection_;
  bool is_tree_;
  Table<NodeId, NodeTotal> totals_;  // by site
  Table<SiteId, Branch> branches_;
  HashIndex<SiteId> branch_index_;
};

// Calls visit(sample, weight) for each sample of the part that has any weight.
template <class Visit>
void for_each_weighted(const Selection& selection, const SelectedPart& part, Visit visit) {
  for (const SelectedSample& sample : part.samples) {
    const Weight weight{sample.value, selection.divisor(part, sample)};
    if (weight.sum != 0 || weight.divisor != 0) visit(sample, weight);
  }
}

// Calls visit(part, sample, scratch, totals) for each sample with weight, in parallel.
template <class Scratch, class Visit>
std::vector<PairTotals::Entry> total_pairs(const Selection& selection, Executor& executor,
                                           Visit visit) {
  struct alignas(64) Worker {
    PairTotals totals;
    Scratch scratch;
  };
  std::vector<Worker> workers(executor.workers());
  executor.for_each(selection.parts.size(), [&](size_t index, size_t worker_index) {
    const SelectedPart& part = selection.parts[index];
    Worker& worker = workers[worker_index];
    for_each_weighted(selection, part, [&](const SelectedSample& sample, const Weight& weight) {
      worker.totals.begin_sample(weight);
      visit(part, sample, worker.scratch, worker.totals);
    });
  });
  for (size_t i = 1; i < workers.size(); ++i) workers[0].totals.absorb(workers[i].totals);
  return std::move(workers[0].totals).entries();
}

}  // namespace profscope
