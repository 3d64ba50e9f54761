#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/hash.h"

namespace profscope {

// Remembers what a piece of text was parsed to. Text profiles repeat a few thousand frames
// millions of times, and one hash costs far less than parsing and interning a frame again. It keeps
// only fingerprints: comparing the texts, with its cache misses, was a quarter of reading perf's.
template <class Value>
class TextCache {
 public:
  // `parse(text)` runs once for each distinct text, and must not use this cache. The result is
  // valid until the next call.
  template <class Parse>
  const Value& get(std::string_view text, Parse parse) {
    const Fingerprint key = fingerprint_of(text);
    const auto add = [&] {
      entries_.push_back({key.high, parse(text)});
      return static_cast<uint32_t>(entries_.size() - 1);
    };
    const auto has_key = [&](uint32_t entry) { return entries_[entry].high_bits == key.high; };
    const uint32_t entry = index_.find_or_add(key.low, has_key, add);
    return entries_[entry].value;
  }

 private:
  struct Entry {
    uint64_t high_bits;  // of the fingerprint; the index has 32 more
    Value value;
  };
  HashIndex<uint32_t> index_;
  std::vector<Entry> entries_;
};

}  // namespace profscope
