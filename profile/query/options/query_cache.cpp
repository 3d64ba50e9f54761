#include "profile/query/options/query_cache.h"

#include <algorithm>

namespace profscope {

std::optional<QueryCache::Entry> QueryCache::find(const CacheKey& key) {
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const auto& entry) { return entry.first == key; });
  if (found == entries_.end()) return std::nullopt;
  std::rotate(found, found + 1, entries_.end());
  return entries_.back().second;
}

void QueryCache::store(const CacheKey& key, Entry entry) {
  // Two queries may have made it at once.
  if (entry.bytes > most_bytes_ || QueryCache::find(key)) return;
  bytes_ += entry.bytes;
  entries_.emplace_back(key, std::move(entry));
  while (bytes_ > most_bytes_ || entries_.size() > kMostEntries) {
    bytes_ -= entries_.front().second.bytes;
    entries_.erase(entries_.begin());
  }
}

}  // namespace profscope
