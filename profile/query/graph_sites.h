// Sites: the candidates for a graph's vertices, and how each sample passes through them.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/hash.h"
#include "profile/base/table.h"
#include "profile/query/location_marks.h"
#include "profile/query/node_totals.h"
#include "profile/query/selection.h"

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
  // The site of a frame of a sample with weight. The root's caller is kNone.
  SiteId below(SiteId caller, NodeId node) const;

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

// A frame of a sample, seen from the nearest kept frame above it.
struct Arrival {
  SiteId site;
  SiteId caller;  // kNone if no kept frame is above it
  bool inlined;
  bool after_gap;  // frames that are not kept lie between the two
};

enum class SiteRole : uint8_t { kDropped, kKept, kWatched };  // a watched site is also kept

// Finds where samples reach the watched sites. Each worker needs its own PathWalker::Scratch.
class PathWalker {
 public:
  struct Scratch {
    std::vector<uint32_t> kept;  // positions in `frames`
    std::vector<Frame> frames;
  };

  PathWalker(const Sites& sites, Table<SiteId, SiteRole> roles);

  // Calls visit(arrival) for each watched frame, root first.
  template <class Visit>
  void for_each_arrival(const SelectedSample& sample, Scratch& scratch, Visit visit) const {
    if (!has_mark(sample.stack(), watched_locations_)) return;
    const std::span<const Frame> frames = site_frames(sample, scratch);
    SiteId caller = kNone<SiteId>;
    auto caller_position = static_cast<uint32_t>(frames.size());
    for (const uint32_t position : kept_positions(frames, scratch)) {
      const SiteId site = site_of(frames[position].node());
      if (roles_[site] == SiteRole::kWatched) {
        visit(Arrival{site, caller, frames[position].inlined(), caller_position != position + 1});
      }
      caller = site;
      caller_position = position;
    }
  }

  // Calls visit(site) at least once for each watched site that the sample passes through.
  template <class Visit>
  void for_each_watched(const SelectedSample& sample, Scratch& scratch, Visit visit) const {
    const auto visit_among = [&](std::span<const Frame> frames) {
      for (const Frame frame : frames) {
        if (roles_[site_of(frame.node())] == SiteRole::kWatched) visit(site_of(frame.node()));
      }
    };
    if (sites_.is_tree()) return visit_among(site_frames(sample, scratch));
    for (const LocationId location : sample.stack()) {
      if (watched_locations_[location] != 0) {
        visit_among(sites_.selection().node_table.frames[location]);
      }
    }
  }

  // The site of the sample's leaf, whatever its role; kNone if it has no frames.
  SiteId leaf(const SelectedSample& sample, Scratch& scratch) const;

 private:
  // The sample's frames, leaf first, where each node stands for a site.
  std::span<const Frame> site_frames(const SelectedSample& sample, Scratch& scratch) const;
  std::span<const uint32_t> kept_positions(std::span<const Frame> frames, Scratch& scratch) const;

  const Sites& sites_;
  Table<SiteId, SiteRole> roles_;
  LocationMarks watched_locations_;  // those with the node of a watched site
};

// Calls visit(sample, weight) for each sample of the part that has any weight.
template <class Visit>
void for_each_weighted(const Selection& selection, const SelectedPart& part, Visit visit) {
  for (const SelectedSample& sample : part.samples) {
    const Weight weight{sample.value, selection.divisor(part, sample)};
    if (weight.sum != 0 || weight.divisor != 0) visit(sample, weight);
  }
}

// Weights by pairs of IDs, where a sample counts once however often the pair recurs in it.
class PairTotals {
 public:
  struct Entry {
    uint32_t first;
    uint32_t second;
    Weight weight;
    uint64_t last_sample;
    uint8_t marks;  // the union of those given
  };

  void begin_sample(const Weight& weight) {
    weight_ = weight;
    ++sample_;
  }
  void add(uint32_t first, uint32_t second, uint8_t marks = 0) {
    Entry& found = entry(first, second);
    if (found.last_sample == sample_) return;
    found.last_sample = sample_;
    found.weight += weight_;
    found.marks |= marks;
  }
  void absorb(const PairTotals& other);
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  Entry& entry(uint32_t first, uint32_t second) {
    const uint64_t hash = hash_fields(uint64_t{first} << 32 | second);
    const uint32_t found = index_.find(hash, [&](uint32_t at) {
      return entries_[at].first == first && entries_[at].second == second;
    });
    return found != kNone<uint32_t> ? entries_[found] : add_entry(hash, first, second);
  }
  Entry& add_entry(uint64_t hash, uint32_t first, uint32_t second);

  std::vector<Entry> entries_;
  HashIndex<uint32_t> index_;
  Weight weight_;
  uint64_t sample_ = 0;
};

// Calls visit(part, sample, scratch, totals) for each sample with weight, in parallel.
template <class Visit>
PairTotals total_pairs(const Selection& selection, Executor& executor, Visit visit) {
  struct alignas(64) Worker {
    PairTotals totals;
    PathWalker::Scratch scratch;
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
  return std::move(workers[0].totals);
}

}  // namespace profscope
