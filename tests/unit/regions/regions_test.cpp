#include <fmt/core.h>

#include <string>
#include <string_view>

#include "profile/base/text.h"
#include "profile/formats/read.h"
#include "profile/report/reports.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

// "+a 10 -a" enters the region a, spends 10 ns and leaves it. A name is one letter.
std::string recording_of(std::string_view steps) {
  std::string out = R"({"profscope_regions":1,"program":"","started":0,"counters":[["wall","ns"]]}
{"event":"thread","lane":1,"tid":7,"name":"app"}
)";
  std::string entered;
  for (const std::string_view step : split_fields(steps)) {
    if (step[0] == '+') {
      out += fmt::format(R"({{"event":"enter","hit":{},"name":"{}","count":1,"at":0)",
                         entered.size(), step[1]);
      entered += step[1];
    } else if (step[0] == '-') {
      const size_t hit = entered.rfind(step[1]);
      out += fmt::format(R"({{"event":"leave","hit":{},"mark":"")", hit);
      entered[hit] = '-';
    } else {
      out += fmt::format(R"({{"event":"spend","from":0,"to":0,"stops":0,"values":[{}])", step);
    }
    out += ",\"lane\":1}\n";
  }
  return out;
}

std::string intervals_of(const Profile& profile) {
  std::string out;
  for (const auto& chunk : profile.events) {
    for (const Interval& span : chunk->intervals) {
      out += fmt::format("{} {}-{}\n", profile.text(span.name), span.start, span.end);
    }
  }
  return out;
}

Profile version_one() { return must(read_profile(fixture("regions/version-1.jsonl"))); }

TEST_CASE("regions nest, less the cost of each stop") {
  const Profile profile = version_one();
  CHECK(top(profile) == "100 180 parse\n80 80 lex.cc:4-9\n");
  CHECK(intervals_of(profile) == "lex.cc:4-9 100-130\nlex.cc:4-9 130-180\nparse 0-180\n");
}

TEST_CASE("stacks sampled inside a region hang below it, and others are dropped") {
  CHECK(stacks(version_one(), "sample_index=sampled") ==
        "parse;memcpy 20\nparse;next;lex.cc:4-9;strlen 20\n");
}

TEST_CASE("the table has the spread, the marks, and no counter that was not read") {
  const Profile profile = version_one();
  CHECK(must(regions_report(query_of(profile), "")).content ==
        R"(hits   wall  wall_self    min  median    max   rss  region
   1  180ns      100ns  180ns   180ns  180ns     0  parse
   2   80ns       80ns   30ns    40ns   50ns  -4kB  lex.cc:4-9
   1                                                parse.cc:30

sampled in parse:
      20ns  memcpy
      20ns  strlen

sampled in lex.cc:4-9:
      20ns  strlen

marked hits of lex.cc:4-9: 1 exception
not available: cycles
taken out for each breakpoint stop: 5ns (the median of 1 measured)
no hits: unused
)");
}

TEST_CASE("recursion counts every entry, and its time once") {
  const Profile profile = must(read_profile(recording_of("+a 1 +a 2 +b 4 +a 8 -a -b -a -a")));
  CHECK(top(profile) == "11 15 a\n4 12 b\n");
  CHECK(top(profile, "sample_index=hits") == "3 4 a\n1 2 b\n");
}

TEST_CASE("regions that overlap keep their times, in intervals that nest") {
  const Profile profile = must(read_profile(recording_of("+a 1 +b 2 -a 4 -b")));
  CHECK(top(profile) == "6 6 b\n1 3 a\n");
  CHECK(intervals_of(profile) == "b 1-3\na 0-3\nb 3-7\n");
}

TEST_CASE("a hit that has not ended is kept and marked") {
  CHECK(top(must(read_profile(recording_of("+a 5"))), "tagfocus=still open") == "5 5 a\n");
}

TEST_CASE("a bad recording names the line and the cause") {
  const auto error = [](const std::string& text) { return error_of(read_profile(text)); };
  using Catch::Contains;
  CHECK_THAT(error(R"({"profscope_regions":2})"), Contains("line 1: version 2"));
  CHECK_THAT(error(recording_of("3")), Contains("line 3: time is spent outside any region"));
  CHECK_THAT(error(recording_of("+a 1,2")), Contains("line 4: 2 values for 1 counters"));
  CHECK_THAT(error(recording_of("+a 1.5")), Contains("line 4: expected a whole number"));
  CHECK_THAT(error(recording_of("+a 2000000000000000000 2000000000000000000")),
             Contains("line 5: the values add up"));
  CHECK_THAT(error(recording_of("") + R"({"event":"ent)" + "\n"),
             Contains("line 3: not a JSON object"));
  CHECK_THAT(error(recording_of("") + R"({"event":"leave","lane":1,"hit":9,"mark":""})"),
             Contains("line 3: hit 9 is not open"));
}

TEST_CASE("the table needs a profile of regions") {
  const Profile profile = from_stacks("main 1");
  CHECK_THAT(error_of(regions_report(query_of(profile), "")), Catch::Contains("has no regions"));
}

}  // namespace
}  // namespace profscope
