// Keeps the steps of recent queries on one version of a profile, so that paging, sorting, zooming
// and a change of view do not select again.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

// A step's name, the keys of the steps that it builds on, and every option that it reads.
class CacheKey {
 public:
  CacheKey() = default;
  template <class... Parts>
  explicit CacheKey(std::string_view step, const Parts&... parts) {
    add(step);
    (add(parts), ...);
  }

  void add(std::string_view text) { text_ += fmt::format("{}:{}", text.size(), text); }
  void add(const CacheKey& key) { add(key.text_); }
  void add(const Filter& filter) {
    add(filter.expressions.size());
    for (const std::string& expression : filter.expressions) add(expression);
  }
  template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void add(Number number) { text_ += fmt::format("{},", static_cast<int64_t>(number)); }

  bool operator==(const CacheKey&) const = default;

 private:
  std::string text_;
};

// Drops the least recently used entries. It is for one thread; see thread_safe_cache.
class QueryCache {
 public:
  static constexpr size_t kMostBytes = size_t{512} << 20;
  static constexpr size_t kMostEntries = 48;

  struct Entry {
    std::shared_ptr<const void> value;
    std::vector<std::string> warnings;  // those that making it gave
    size_t bytes = 0;
  };

  explicit QueryCache(const Profile& profile, size_t most_bytes = kMostBytes)
      : profile_(profile), most_bytes_(most_bytes) {}
  virtual ~QueryCache() = default;

  bool is_for(const Profile& profile) const { return &profile == &profile_; }
  virtual std::optional<Entry> find(const CacheKey& key);
  virtual void store(const CacheKey& key, Entry entry);

 private:
  const Profile& profile_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  std::vector<std::pair<CacheKey, Entry>> entries_;  // the most recently used last
};

template <class Value>
using Shared = std::shared_ptr<const Value>;

// What make(query) returns, or what it returned for this key before. `Value` has bytes().
template <class Value, class Make>
Result<Shared<Value>> cached(const Query& query, const CacheKey& key, Make make) {
  QueryCache* cache = query.environment.cache;
  if (cache != nullptr && !cache->is_for(query.profile)) cache = nullptr;
  std::optional<QueryCache::Entry> entry = cache != nullptr ? cache->find(key) : std::nullopt;
  if (!entry) {
    entry.emplace();
    Query recording = query;
    recording.environment.warn = [&](std::string text) {
      entry->warnings.push_back(std::move(text));
    };
    Result<Value> made = make(std::as_const(recording));
    if (query.environment.cancelled()) return cancelled_error();  // it may be unfinished
    TRY(made);
    entry->bytes = made->bytes();
    entry->value = std::make_shared<const Value>(*std::move(made));
    if (cache != nullptr) cache->store(key, *entry);
  }
  for (const std::string& warning : entry->warnings) query.environment.warn(warning);
  return std::static_pointer_cast<const Value>(entry->value);
}

}  // namespace profscope
