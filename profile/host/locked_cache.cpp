#include <mutex>
#include <utility>

#include "profile/host/native.h"

namespace profscope {
namespace {

class LockedCache final : public QueryCache {
 public:
  using QueryCache::QueryCache;

  std::optional<Entry> find(const CacheKey& key) override {
    const std::lock_guard lock(mutex_);
    return QueryCache::find(key);
  }
  void store(const CacheKey& key, Entry entry) override {
    const std::lock_guard lock(mutex_);
    QueryCache::store(key, std::move(entry));
  }

 private:
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<QueryCache> thread_safe_cache(const Profile& profile) {
  return std::make_unique<LockedCache>(profile);
}

}  // namespace profscope
