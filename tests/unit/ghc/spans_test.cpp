#include <random>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "tests/unit/ghc/logs.h"

namespace profscope {
namespace {

constexpr std::string_view kNestedSpans = R"(
  10 message START build
  20 message START parse [A]
  50 message STOP parse [A]
  60 message START parse [B]
  70 message STOP parse [B]
  110 message STOP build
  120 message bye)";

TEST_CASE("spans nest into stacks, and the time outside them is shown") {
  const Profile profile = read_ghc(eventlog(kNestedSpans));
  CHECK(stacks(profile) == "(outside any interval) 20\nbuild 60\nbuild;parse 40\n");
  CHECK(spans_of(profile) ==
        "build,1,100,60,100,100\nparse,2,40,40,20,30\n(outside any interval),0,20,20,0,0\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("a trailing [Module] is a label") {
  const Profile profile = read_ghc(eventlog(kNestedSpans));
  CHECK(spans_of(profile, "tagfocus=module=B") == "parse,1,10,10,10,10\n");
  CHECK(spans_of(profile, "focus=parse&tagleaf=module") ==
        "parse [A],1,30,30,30,30\nparse [B],1,10,10,10,10\n");
}

TEST_CASE("spans are clipped to the time range") {
  CHECK(spans_of(read_ghc(eventlog(kNestedSpans)), "time_range=40ns:65ns") ==
        "build,1,25,10,25,25\nparse,2,15,15,7,10\n");
}

TEST_CASE("a sort index orders the rows and is no part of the label") {
  CHECK(spans_of(read_ghc(eventlog("0 message START 2 long\n9 message STOP 2 long\n"
                                   "9 message START 1 short\n10 message STOP 1 short"))) ==
        "short,1,1,1,1,1\nlong,1,9,9,9,9\n");
}

TEST_CASE("the prefixes can be changed, and one may begin the other") {
  const std::string log = eventlog("0 message >a\n5 message >>a\n5 message START b");
  CHECK(spans_of(read_ghc(log, {.span_start = ">", .span_stop = ">>"})) == "a,1,5,5,5,5\n");
}

TEST_CASE("a pair that is logged as both message and marker counts once") {
  const Profile profile = read_ghc(eventlog(R"(
    0 marker GHC:started: Simplifier [Main]
    1 message GHC:started: Simplifier [Main]
    8 marker GHC:finished: Simplifier [Main]
    8 message GHC:finished: Simplifier [Main])"));
  CHECK(spans_of(profile) == "Simplifier,1,8,8,8,8\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("a span inside one of its own name adds nothing to the total") {
  CHECK(spans_of(read_ghc(eventlog("0 message START f\n2 message START f\n"
                                   "6 message STOP f\n10 message STOP f"))) == "f,2,10,10,7,10\n");
}

TEST_CASE("unmatched starts and stops are reported") {
  const Profile profile = read_ghc(eventlog("0 message START open\n7 message STOP stray"));
  CHECK(spans_of(profile) == "open (unfinished),1,7,7,7,7\n");
  CHECK(profile.notes ==
        Notes{"1 unmatched START, shown as unfinished up to the end of the log: \"open\"",
              "1 unmatched STOP, ignored: \"stray\""});
}

// `main` around `depth` nested spans, with an event each nanosecond.
Profile deep_spans(int depth, bool are_stopped) {
  int time = 0;
  std::string script;
  const auto log = [&](std::string_view edge, const std::string& name) {
    script += fmt::format("{} message {} {}\n", time++, edge, name);
  };
  log("START", "main");
  for (int span = 0; span < depth; ++span) log("START", fmt::format("s{}", span));
  for (int span = depth; are_stopped && span-- > 0;) log("STOP", fmt::format("s{}", span));
  log("STOP", "main");
  return read_ghc(eventlog(script));
}

TEST_CASE("spans may nest a thousand deep") {
  const Profile profile = deep_spans(1000, true);
  CHECK_THAT(top(profile), Catch::Contains("2 2001 main\n") && Catch::Contains("2 999 s500\n"));
  CHECK(contains(spans_of(profile, "focus=^s300$"), "s999,1,1,1,1,1\n"));
  CHECK(profile.notes.empty());
}

TEST_CASE("a STOP finds its START beyond many that are never stopped") {
  const Profile profile = deep_spans(300, false);
  CHECK(contains(top(profile), "1 301 main\n"));
  CHECK(spans_of(profile).starts_with("main,1,301,"));
  CHECK(profile.notes.size() == 1);
}

TEST_CASE("a span far inside one of its own name adds nothing to the total") {
  std::string script = "0 message START f\n";
  for (int span = 0; span < 300; ++span) script += "1 message START g\n";
  script += "2 message START f\n3 message STOP f\n";
  for (int span = 0; span < 300; ++span) script += "4 message STOP g\n";
  CHECK(spans_of(read_ghc(eventlog(script + "9 message STOP f"))).starts_with("f,2,9,7,"));
}

TEST_CASE("the stacks of spans that nest without end keep both ends, with a note") {
  const Profile profile = deep_spans(6000, true);
  CHECK_THAT(top(profile), Catch::Contains("2 12001 main\n") && Catch::Contains("1 1 s5999\n"));
  CHECK(contains(profile.notes.at(0), "outer and inner 128"));
  CHECK(contains(spans_of(profile, "focus=main"), "s5999,1,1,1,1,1\n"));
}

TEST_CASE("each thread has its own spans, wherever it runs") {
  const Profile profile = read_ghc(eventlog(R"(
    capability 1
    5 run 1
    9 message STOP job
    capability 0
    0 run 1
    0 message START job
    2 stop 1 3
    2 run 2
    3 message START job
    20 message STOP job)"));
  CHECK(contains(intervals_of(profile), "spans of thread 1: 0-9 job\nspans of thread 2: 3-20 job"));
  CHECK(stacks(profile) == "job 26\n");
}

TEST_CASE("spans may cross, and may stop on another thread") {
  const Profile profile = read_ghc(eventlog(R"(
    0 run 1
    0 message START a
    2 message START b
    5 message STOP a
    6 stop 1 3
    6 run 2
    10 message STOP b)"));
  CHECK(spans_of(profile) == "b,1,8,8,8,8\na,1,5,5,5,5\n");
}

TEST_CASE("merged logs make one table, and a base gets columns of its own") {
  const auto log = [](std::string_view name, int length) {
    Profile profile =
        read_ghc(eventlog(fmt::format("0 message START a\n{} message STOP a", length)));
    set_label(profile, "file", name);
    name_runs(profile, name);
    return profile;
  };
  ProfileMerger merger;
  must(merger.add(log("x", 10)));
  must(merger.add(log("y", 30)));
  const Profile merged = std::move(merger).finish();
  CHECK(spans_of(merged) == "a,2,40,40,20,30\n");
  CHECK(spans_of(merged, "tagleaf=file") == "a [y],1,30,30,30,30\na [x],1,10,10,10,10\n");
  CHECK(spans_of(compared(log("x", 10), log("y", 30))) == "a,1,30,30,30,30,1,10,20\n");
}

TEST_CASE("the self times of -spans are the flat values of -top") {
  std::mt19937 random(7);
  std::string script;
  std::string open;
  for (int64_t time = 0; time < 400'000'000 || !open.empty(); time += 1 << (random() % 22)) {
    const bool starts = time < 400'000'000 && (open.empty() || (open.size() < 5 && random() % 2));
    if (starts) open += static_cast<char>('a' + random() % 4);
    script += fmt::format("{} message {} {}\n", time, starts ? "START" : "STOP", open.back());
    if (!starts) open.pop_back();
  }
  const Profile profile = read_ghc(eventlog(script));
  const std::string rows = spans_of(profile);
  REQUIRE(split(trim(rows), '\n').size() == 5);
  for (const std::string_view row : split(trim(rows), '\n')) {
    const auto cells = split(row, ',');
    CHECK_THAT(top(profile),
               Catch::Contains(fmt::format("{} {} {}\n", cells[3], cells[2], cells[0])));
  }
}

}  // namespace
}  // namespace profscope
