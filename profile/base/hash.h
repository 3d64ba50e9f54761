// Hashing, and the index that interns the rows of a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/table.h"

namespace profscope {

// The same on every platform and in every release: URLs hold hashes of names.
uint64_t hash_bytes(const void* data, size_t size);

// 128 bits: enough to tell byte strings apart without keeping them.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;
};
Fingerprint fingerprint_of(std::string_view bytes);

inline uint64_t hash_text(std::string_view text) { return hash_bytes(text.data(), text.size()); }

// For items without padding.
template <class Item>
uint64_t hash_items(std::span<const Item> items) {
  return hash_bytes(items.data(), items.size_bytes());
}

// Hashes integers and IDs.
template <class... Fields>
constexpr uint64_t hash_fields(Fields... fields) {
  uint64_t hash = 0;
  ((hash = (hash ^ (hash >> 29) ^ static_cast<uint64_t>(fields)) * 0x9E3779B97F4A7C15ULL), ...);
  return hash ^ (hash >> 32);
}

// An open-addressing set of IDs. The rows live in the caller's table, so a slot is 8 bytes.
template <class Id>
class HashIndex {
 public:
  // The ID for which `equals(id)` holds, or kNone.
  template <class Equals>
  Id find(uint64_t hash, Equals equals) const {
    return slots_.empty() ? kNone<Id> : slots_[probe(hash, equals)].id;
  }

  // The ID for which `equals(id)` holds; failing that, the one that `add()` returns.
  template <class Equals, class Add>
  Id find_or_add(uint64_t hash, Equals equals, Add add) {
    reserve(count_ + 1);
    Slot& slot = slots_[probe(hash, equals)];
    if (slot.id == kNone<Id>) {
      slot = {static_cast<uint32_t>(hash), add()};
      ++count_;
    }
    return slot.id;
  }

  // Starts to load the slot, for a look-up that will come soon. Unless it is inlined first, GCC
  // removes the call as having no effect.
  [[gnu::always_inline]] void prefetch(uint64_t hash) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }

  void reserve(size_t count) {
    if (count * 2 > slots_.size()) grow(count);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Id id = kNone<Id>;
  };

  template <class Equals>
  size_t probe(uint64_t hash, Equals equals) const {
    const auto low = static_cast<uint32_t>(hash);
    const size_t mask = slots_.size() - 1;
    for (size_t at = low & mask;; at = (at + 1) & mask) {
      const Slot& slot = slots_[at];
      if (slot.id == kNone<Id> || (slot.hash == low && equals(slot.id))) return at;
    }
  }

  void grow(size_t count) {
    size_t size = 16;
    while (size < count * 2) size *= 2;
    std::vector<Slot> old(size);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id != kNone<Id>) slots_[probe(slot.hash, [](Id) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace profscope
