#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "profile/api/views.h"
#include "profile/query/options/query_cache.h"
#include "profile/query/select/node_keys.h"
#include "tests/unit/reports/trials.h"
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

Profile timed_run(int parse) {
  return from_stacks(fmt::format(
      "main@/src/m.go:1;parse@/src/p.go:2+scan@/src/p.go:9 {} user=ann size=64 thread=a @1\n"
      "main@/src/m.go:3;walk;walk;os.Write 300 user=bob thread=b @2\n"
      "main@/src/m.go:1;parse@/src/p.go:4 {} user=bob thread=a @3",
      parse, 900 - 2 * parse));
}

Profile as_censuses(Profile profile) {
  profile.sample_types[0] = {"heap", "bytes", true};
  profile.censuses = {{1}, {2}, {3}};
  return profile;
}

// A value that differs from the default, where the option's kind suggests one.
std::string other_value(const Option& option) {
  const std::map<std::string_view, std::string_view> by_kind = {
      {"", option.value() == "true" ? "f" : "t"},
      {"REGEX", "parse|user"},
      {"FILTER", "user=bob"},
      {"KEY", "user"},
      {"KEY,...", "size"},
      {"START:END", "2ns:"},
      {"INDEX", "1"},
      {"PREFIXES", "/src"},
      {"FIRST-LAST:FIRST-LAST", "1-2:3-4"}};
  if (!option.choices().empty()) return std::string(option.choices().back());
  const auto found = by_kind.find(option.value_name);
  return found == by_kind.end() ? "2" : std::string(found->second);
}

std::string reply_or_error(const Profile& profile, std::string_view name,
                           const Parameters& parameters, QueryCache* cache) {
  Query query = query_of(profile, "g=lines&t=:3ns");
  query.environment.cache = cache;
  const Result<std::string> reply = answer_view(name, query, parameters);
  return reply ? *reply : reply.error().message;
}

}  // namespace

TEST_CASE("no option gets the answer that was cached without it") {
  const Profile history =
      as_trials({timed_run(100), timed_run(110), timed_run(400), timed_run(420)});
  const std::pair<Profile, std::vector<std::string_view>> cases[] = {
      {timed_run(100), {"top", "tree", "timeline", "compare"}},
      {compared(timed_run(100), timed_run(400)), {"compare", "flame"}},
      {as_censuses(timed_run(100)), {"top", "heap"}},
      {history, {"top", "trend"}},
      {as_censuses(history), {"top"}},
      {compared(history, as_trials({timed_run(200), timed_run(210)})), {"compare", "runs"}}};
  Options defaults;
  for (const Option& option : option_table(defaults)) {
    const Parameters changed{{{std::string(option.parameter), other_value(option)}}};
    for (const auto& [profile, views] : cases) {
      for (const std::string_view name : views) {
        INFO(name << '?' << changed.encode());
        QueryCache cache(profile);
        reply_or_error(profile, name, {}, &cache);
        CHECK(reply_or_error(profile, name, changed, &cache) ==
              reply_or_error(profile, name, changed, nullptr));
      }
    }
  }
}

TEST_CASE("paging, sorting, searching and a change of view do not select again") {
  const Profile profile = from_stacks("main;parse 30 @1\nmain;write 10 @2");
  CountingCache cache(profile);
  // What it learns of the whole profile's functions is no selection, and is made only once.
  cache.steps_for(profile, "details", "key=" + node_key("parse"));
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
