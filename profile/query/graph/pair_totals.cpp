#include "profile/query/graph/pair_totals.h"

#include <utility>

namespace profscope {

PairTotals::Entry& PairTotals::probe(uint64_t pair) {
  size_t at = home_of(pair);
  while (slots_[at].pair != pair && slots_[at].pair != kFree) at = (at + 1) & (slots_.size() - 1);
  return slots_[at];
}

PairTotals::Entry& PairTotals::find_or_add(uint64_t pair) {
  Entry& found = probe(pair);
  if (found.pair == pair) {
    // The pairs that come most often end up at home.
    Entry& home = slots_[home_of(pair)];
    if (found.weights.after.sum <= home.weights.after.sum) return found;
    std::swap(found, home);
    return home;
  }
  if (++count_ * 2 > slots_.size()) {
    --shift_;
    for (const Entry& old : std::exchange(slots_, std::vector<Entry>(slots_.size() * 2))) {
      if (old.pair != kFree) probe(old.pair) = old;
    }
  }
  return probe(pair) = {pair};
}

void PairTotals::absorb(const PairTotals& other) {
  for (const Entry& theirs : other.slots_) {
    if (theirs.pair == kFree) continue;
    Entry& ours = entry(theirs.pair);
    ours.weights += theirs.weights;
    ours.marks |= theirs.marks;
  }
}

std::vector<PairTotals::Entry> PairTotals::entries() && {
  std::erase_if(slots_, [](const Entry& slot) { return slot.pair == kFree; });
  return std::move(slots_);
}

}  // namespace profscope
