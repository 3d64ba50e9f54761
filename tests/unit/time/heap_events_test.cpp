// What the heap and events views add for the browser's charts and tables.
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/builder.h"
#include "tests/unit/time/times.h"

namespace profscope {
namespace {

// A sample's time names its census.
Profile heap_of(std::string_view samples, std::vector<Census> censuses) {
  Profile profile = from_stacks(samples);
  profile.sample_types = {{.type = "heap", .unit = "bytes", .is_gauge = true}};
  profile.censuses = std::move(censuses);
  return profile;
}

Profile three_bands() {
  return heap_of(
      "flat 50 @0\nflat 50 @10\nflat 50 @20\nspike 90 @10\nleak 1 @0\nleak 2 @10\nleak 30 @20",
      {{0}, {10}, {20}});
}

std::string names_in(const nlohmann::json& rows) {
  std::string names;
  for (const nlohmann::json& row : rows) names += row["name"].get<std::string>() + " ";
  return names;
}

TEST_CASE("the table of bands has an order and a search of its own") {
  const auto rows = [](const std::string& parameters) {
    return names_in(reply(three_bands(), "heap", parameters)["rows"]);
  };
  CHECK(rows("") == "flat spike leak ");
  CHECK(rows("row_order=peak") == "spike flat leak ");
  CHECK(rows("row_order=value&census=2") == "flat leak spike ");
  CHECK(rows("row_order=change&census=2&base_census=1") == "leak flat spike ");
  CHECK(rows("q=^.l|k$&regex=t&offset=1") == "leak ");
}

TEST_CASE("a band has no value at a census outside the range") {
  const nlohmann::json row = reply(three_bands(), "heap", "t=5ns:&base_census=0")["rows"][0];
  CHECK(row["value"] == 50);
  CHECK_FALSE(row.contains("base_value"));
}

TEST_CASE("a thinned chart keeps the chosen band and censuses") {
  const nlohmann::json heap = reply(three_bands(), "heap", "bands=1&band=leak&points=1&census=2");
  CHECK(heap["censuses"]["index"].dump() == "[1,2]");
  CHECK(names_in(heap["bands"]) == "flat leak (other) ");
  CHECK(heap["bands"][2]["values"].dump() == "[90,0]");
}

TEST_CASE("a sparkline is even in time, bridges a gap and keeps a brief peak") {
  const Profile profile = heap_of("a 10 @0\na 999 @1\na 10 @2\na 10 @4000\na 50 @8000",
                                  {{0}, {1}, {2}, {4000}, {6000, true}, {8000}});
  const std::vector<int64_t> values = reply(profile, "heap")["rows"][0]["sparkline"];
  REQUIRE(values.size() == 81);
  CHECK(std::vector{values[0], values[1], values[40], values[60], values[80]} ==
        std::vector<int64_t>{999, 10, 10, 30, 50});
}

TEST_CASE("a span's coverage counts overlapping threads once, and shows an instant") {
  ProfileBuilder builder(timed("main 1 @0"));
  const auto add_span = [&](int64_t start, int64_t end) {
    const TrackId track = builder.add_track({builder.string("spans"), Track::Kind::kSpans});
    builder.add_interval({start, end, track, builder.string("job")});
  };
  add_span(50, 220);
  add_span(150, 230);
  add_span(450, 450);
  add_span(590, 900);
  const Profile profile = std::move(builder).finish();
  const auto coverage = [&](const std::string& parameters) {
    return reply(profile, "events", "part=spans&" + parameters)["spans"][0]["coverage"].dump();
  };
  CHECK(coverage("buckets=6&t=:600ns") == "[50,100,30,0,1,10]");
  CHECK(coverage("buckets=2&t=200ns:300ns") == "[60,0]");
}

}  // namespace
}  // namespace profscope
