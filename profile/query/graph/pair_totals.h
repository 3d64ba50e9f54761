#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "profile/query/select/weight.h"

namespace profscope {

// Weights by pairs of IDs, where a stack counts once however often the pair recurs in it.
// A call graph adds a pair for nearly every frame, so here, unlike in HashIndex, the slots are the
// rows themselves: one look-up, not two.
class PairTotals {
 public:
  struct Entry {
    uint64_t pair = kFree;
    SideWeights weights{};
    uint32_t last_stack = 0;
    uint32_t marks = 0;  // the union of those that each stack gave first

    uint32_t first() const { return static_cast<uint32_t>(pair >> 32); }
    uint32_t second() const { return static_cast<uint32_t>(pair); }
  };

  void begin_stack(const SideWeights& weights) {
    weights_ = weights;
    ++stack_;
  }

  void add(uint32_t first, uint32_t second, uint32_t marks = 0) {
    Entry& found = entry(uint64_t{first} << 32 | second);
    if (found.last_stack == stack_) return;
    found.last_stack = stack_;
    found.weights += weights_;
    found.marks |= marks;
  }

  void absorb(const PairTotals& other);
  // In no order.
  std::vector<Entry> entries() &&;

 private:
  static constexpr uint64_t kFree = UINT64_MAX;
  static constexpr int kFirstBits = 8;

  size_t home_of(uint64_t pair) const { return pair * 0x9E3779B97F4A7C15 >> shift_; }
  Entry& entry(uint64_t pair) {
    Entry& home = slots_[home_of(pair)];
    return home.pair == pair ? home : find_or_add(pair);
  }
  Entry& find_or_add(uint64_t pair);
  Entry& probe(uint64_t pair);

  std::vector<Entry> slots_ = std::vector<Entry>(size_t{1} << kFirstBits);
  int shift_ = 64 - kFirstBits;
  size_t count_ = 0;
  SideWeights weights_;
  uint32_t stack_ = 0;
};

}  // namespace profscope
