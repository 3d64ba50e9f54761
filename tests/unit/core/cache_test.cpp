#include <atomic>
#include <string>

#include "profile/api/views.h"
#include "profile/query/options/query_cache.h"
#include "profile/query/select/node_keys.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

class CountingCache final : public QueryCache {
 public:
  using QueryCache::QueryCache;

  void store(const CacheKey& key, Entry entry) override {
    ++made;
    QueryCache::store(key, std::move(entry));
  }
  // How many steps the request had to make.
  int steps_for(const Profile& profile, std::string_view name, std::string_view parameters) {
    Query query = query_of(profile);
    query.environment.cache = this;
    made = 0;
    reply = must(answer_view(name, query, must(Parameters::parse(parameters))));
    return made;
  }

  int made = 0;
  std::string reply;
};

}  // namespace

TEST_CASE("paging, sorting, searching and a change of view do not select again") {
  const Profile profile = from_stacks("main;parse 30 @1\nmain;write 10 @2");
  CountingCache cache(profile);
  CHECK(cache.steps_for(profile, "top", "f=main") > 0);
  const std::string details = "details?key=" + node_key("parse");
  for (const std::string_view request :
       {"top?offset=1", "top?sort=cum", "top?q=par", "search?q=par", "flame?width=10",
        "flame?inverted=t", details.c_str(), "graph?n=1", "peek?", "source?"}) {
    INFO(request);
    const size_t mark = request.find('?');
    CHECK(cache.steps_for(profile, request.substr(0, mark),
                          fmt::format("{}&f=main", request.substr(mark + 1))) == 0);
  }
  // The cuts or the sums, then the selection's totals and the nodes'.
  CHECK(cache.steps_for(profile, "top", "f=parse") == 3);
  CHECK(cache.steps_for(profile, "top", "f=parse&t=:2ns") == 3);
}

TEST_CASE("a cached step repeats its warnings") {
  const Profile profile = from_stacks("main 1");
  CountingCache cache(profile);
  cache.steps_for(profile, "totals", "f=nothing");
  CHECK(cache.steps_for(profile, "totals", "f=nothing") == 0);
  CHECK_THAT(cache.reply, Catch::Contains("Focus expression matched no samples"));
}

TEST_CASE("a cache serves only its own profile, and keeps nothing of a cancelled query") {
  const Profile profile = from_stacks("main 1");
  CountingCache cache(profile);
  const std::atomic<bool> cancel = true;
  Query query = query_of(profile);
  query.environment.cache = &cache;
  query.environment.cancel = &cancel;
  CHECK(error_of(answer_view("top", query, {})) == "cancelled");
  CHECK(cache.made == 0);

  cache.steps_for(profile, "totals", "");
  CHECK(cache.steps_for(from_stacks("main 7"), "totals", "") == 0);
  CHECK_THAT(cache.reply, Catch::Contains("\"filtered_total\":7"));
}

TEST_CASE("a cache drops the least recently used entries to stay within its bound") {
  const Profile profile;
  QueryCache cache(profile, 100);
  cache.store(CacheKey("a"), {.bytes = 40});
  cache.store(CacheKey("b"), {.bytes = 40});
  CHECK(cache.find(CacheKey("a")));
  cache.store(CacheKey("c"), {.bytes = 40});
  cache.store(CacheKey("too large"), {.bytes = 101});
  CHECK((cache.find(CacheKey("a")) && cache.find(CacheKey("c"))));
  CHECK_FALSE((cache.find(CacheKey("b")) || cache.find(CacheKey("too large"))));
}

}  // namespace profscope
