// The calls in each sample, between the sites that a graph has kept.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "profile/base/executor.h"
#include "profile/query/graph/graph_sites.h"

namespace profscope {

enum class SiteRole : uint8_t { kDropped, kKept, kWatched };  // a watched site is also kept

// A kept frame, and how it was reached from the nearest one above it.
struct Hop {
  static constexpr uint32_t kCalled = 1;    // as opposed to inlined
  static constexpr uint32_t kAfterGap = 2;  // dropped frames lie between the two

  uint32_t bits = 0;

  SiteId site() const { return id_at<SiteId>(bits >> 2); }
  uint32_t marks() const { return bits & 3; }
};

class CallWalker {
 public:
  // Each worker needs its own.
  struct Scratch {
    std::vector<Frame> frames;
    std::vector<Hop> hops;
  };

  CallWalker(const Sites& sites, Table<SiteId, SiteRole> roles, Executor& executor);

  // Calls visit(caller, hop) for each hop into a watched site, root first.
  template <class Visit>
  void for_each_call(const SelectedSample& sample, Scratch& scratch, Visit visit) const {
    const std::span<const Hop> hops = hops_of(sample, scratch);
    const SiteRole* const roles = std::to_address(roles_.begin());
    for (size_t i = hops.size(); i-- > 1;) {
      const Hop hop = hops[i - 1];
      if (roles[index_of(hop.site())] == SiteRole::kWatched) visit(hops[i].site(), hop);
    }
  }

 private:
  // What a location adds to any stack, so that a walk need not look at dropped frames.
  struct Passage {
    static constexpr uint8_t kLong = UINT8_MAX;  // a count: it has too many frames to say

    std::array<Hop, 2> hops{};
    uint8_t count = 0;
    uint8_t marks_below = 0;  // for the hop before these
  };

  // Leaf first.
  std::span<const Hop> hops_of(const SelectedSample& sample, Scratch& scratch) const;
  Hop* add_hops(std::span<const Frame> frames, Hop* last) const;
  Passage passage_of(std::span<const Frame> frames) const;

  const Sites& sites_;
  Table<SiteId, SiteRole> roles_;
  Table<LocationId, Passage> passages_;  // empty where a location's place in its stack matters
};

}  // namespace profscope
