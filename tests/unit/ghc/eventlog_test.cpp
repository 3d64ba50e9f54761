#include "profile/base/text.h"
#include "profile/query/time/event_summary.h"
#include "tests/unit/ghc/logs.h"

namespace profscope {
namespace {

// Thread 1 blocks on capability 0 and wakes on capability 1, whose block comes first in the file.
constexpr std::string_view kTwoCapabilities = R"(
  capability 1
  100000 gc
  140000 gc_end
  200000 run 1
  250000 marker done
  260000 sparks 9 0 0 4
  300000 stop 1 5
  capability 0
  0 run 1
  10 label 1 loader
  100000 stop 1 7
  100000 gc
  150000 gc_end
  150000 gc_stats 1
  150000 run 2
  300000 stop 2 3)";

TEST_CASE("capabilities run, collect and idle, and threads block") {
  const Profile profile = read_ghc(eventlog(kTwoCapabilities));
  CHECK(intervals_of(profile) ==
        "capability 0: 0-100000 loader\n"
        "capability 0: 100000-150000 GC\n"
        "capability 0: 150000-300000 running\n"
        "capability 1: 0-100000 idle\n"
        "capability 1: 100000-140000 GC\n"
        "capability 1: 140000-200000 idle\n"
        "capability 1: 200000-300000 loader\n"
        "loader: 100000-200000 blocked on an MVar\n");
  CHECK(markers_of(profile) == "250000 capability 1: done\n");
}

std::string summary_of(const Profile& profile, std::string_view options = {}) {
  const EventSummary summary = must(summarize_events(query_of(profile, options)));
  std::string text = fmt::format("elapsed {} gc {}\n", summary.elapsed, summary.gc);
  for (const auto& [name, pauses] : summary.generations) {
    text += fmt::format("generation {}: {} in {}\n", name, pauses.count, pauses.sum);
  }
  for (const EventSummary::Thread& thread : summary.threads) {
    text += fmt::format("{} ran {} blocked {}\n", thread.name, thread.running, thread.blocked);
  }
  for (const auto& [name, value] : summary.sparks) text += fmt::format("{} {}\n", name, value);
  return text;
}

TEST_CASE("a parallel collection is one pause") {
  const Profile profile = read_ghc(eventlog(kTwoCapabilities));
  CHECK(summary_of(profile) ==
        "elapsed 300000 gc 50000\ngeneration 1: 1 in 50000\n"
        "loader ran 200000 blocked 100000\nthread 2 ran 150000 blocked 0\n"
        "sparks converted 4\nsparks created 9\n");
  CHECK(summary_of(profile, "time_range=50us:120us") ==
        "elapsed 70000 gc 20000\ngeneration 1: 1 in 20000\nloader ran 50000 blocked 20000\n");
}

TEST_CASE("unknown events are skipped by the sizes in the header") {
  CHECK(markers_of(read_ghc(eventlog("1 future_fixed 7 7\n2 future_text x\n3 message hello"))) ==
        "3 capability 0: hello\n");
}

TEST_CASE("an event that the header does not declare is refused with its place") {
  std::string log = eventlog("");
  const size_t place = log.size() - 2;
  log.insert(place, "\x01\x01");
  CHECK(error_of(read_profile(log)) ==
        fmt::format("byte {}: event type 257 is not in the header", place));
}

TEST_CASE("a log that is cut off anywhere opens up to its last whole event") {
  const std::string first = eventlog("1 message one");
  const std::string both = eventlog("1 message one\n2 message two");
  for (size_t size = first.size() - 2; size < both.size() - 2; ++size) {
    const Profile profile = read_ghc(both.substr(0, size));
    CHECK(markers_of(profile) == "1 capability 0: one\n");
    CHECK(profile.notes == Notes{fmt::format("the eventlog is cut off; it is read up to its last "
                                             "whole event, before byte {}",
                                             first.size() - 2)});
  }
  CHECK(error_of(read_profile(both.substr(0, 40))) == "the eventlog is cut off in its header");
}

constexpr std::string_view kCostCentres = R"(
  global
  0 cost_centre 1 main|Main|A.hs:3:1-9
  0 cost_centre 2 go|Main|A.hs:(7,1)-(9,2)
)";

TEST_CASE("an eventlog's censuses have stacks with source lines") {
  const Profile profile = read_ghc(eventlog(std::string(kCostCentres) + R"(
    1000 census
    1001 stack_band 0 64 2 1
    1002 stack_band 0 8
    1003 census_end
    2000 census
    2001 stack_band 0 16 1)"));
  CHECK(stacks(profile, "g=lines") == "MAIN 8\nMain.main A.hs:3;Main.go A.hs:7 64\n");
  CHECK(series_of(profile, "focus=Main") ==
        "0.000001,Main.go/Main.main,64\n0.000001,Main.main,0\n"
        "0.000002,Main.go/Main.main,0\n0.000002,Main.main,16\n");
}

TEST_CASE("a cut log leaves out the census that it was in") {
  std::string log = eventlog("global\n1 census\n2 band 0 8 A\n3 census\n4 band 0 9 A");
  log.resize(log.size() - 2);
  CHECK(series_of(read_ghc(log)) == "0.000000001,A,8\n");
}

TEST_CASE("a biography is drawn when it was taken, not when it was logged") {
  CHECK(series_of(read_ghc(eventlog("global\n9000 biography 0 1000\n9001 band 0 8 DRAG"))) ==
        "0.000001,DRAG,8\n");
}

TEST_CASE("info tables name the bands of -hi") {
  const Profile profile = read_ghc(eventlog(R"(
    global
    1 info_table 4096 sat_s1_info|15|[Int]|go|Main|src/Main.hs:7:3-9
    2 info_table 8192 Just_con_info|1|||GHC.Maybe|:
    10 census
    11 band 0 64 0x1000
    12 band 0 16 0x2000
    13 band 0 8 0x3000)"));
  CHECK(stacks(profile, "g=lines") ==
        "0x3000 8\nGHC.Maybe;Just_con_info 16\n"
        "Main.go src/Main.hs:7;sat_s1_info src/Main.hs:7 64\n");
}

TEST_CASE("cost-centre ticks are timed samples") {
  const Profile profile = read_ghc(eventlog(std::string(kCostCentres) + R"(
    0 tick_interval 500
    500 tick 0 1 2 1
    1000 tick 0 2 2 1
    1500 tick 1 3 1)"));
  CHECK(stacks(profile) == "MAIN;Main.main 500\nMAIN;Main.main;Main.go 1000\n");
  CHECK(stacks(profile, "time_range=1200ns:1") == "MAIN;Main.main 500\n");
}

TEST_CASE("-chart draws an eventlog's markers, heap size and live bytes") {
  const std::string svg = report_text(chart_report, read_ghc(eventlog(R"(
    5 heap_size 4096
    6 live 100
    7 marker loaded
    8 message chatter
    global
    0 arguments ./prog|-v
    9 census
    9 band 0 8 A)")));
  for (const char* text : {">heap size<", ">live bytes<", ">loaded<", ">./prog -v: "}) {
    CHECK_THAT(svg, Catch::Contains(text));
  }
  CHECK_FALSE(contains(svg, "chatter"));
}

}  // namespace
}  // namespace profscope
