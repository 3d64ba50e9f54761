#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

using Catch::Contains;

std::string trace_of(const std::vector<std::string>& events) {
  return R"({"traceEvents": [)" + join(events, ",\n") + "]}";
}

std::string trace_event(char phase, std::string_view name, double time,
                        std::string_view more = "") {
  return fmt::format(R"({{"ph": "{}", "name": "{}", "ts": {}, "pid": 1, "tid": 1{}{}}})", phase,
                     name, time, more.empty() ? "" : ", ", more);
}

std::string trace_span(std::string_view name, double start, double duration) {
  return trace_event('X', name, start, fmt::format(R"("dur": {})", duration));
}

// "track: name start-end" lines, sorted.
std::string trace_intervals(const Profile& profile) {
  std::vector<std::string> lines;
  for (const auto& chunk : profile.events) {
    for (const Interval& row : chunk->intervals) {
      lines.push_back(fmt::format("{} {}: {} {}-{}\n", profile.text(profile.tracks[row.track].name),
                                  index_of(row.track), profile.text(row.name), row.start, row.end));
    }
  }
  std::sort(lines.begin(), lines.end());
  return join(lines, "");
}

std::string profile_start(int id, int time) {
  return trace_event('P', "Profile", time,
                     fmt::format(R"("id": {}, "args": {{"data": {{"startTime": {}}}}})", id, time));
}

// From the profiler's own thread.
std::string profile_chunk(int id, int time, std::string_view calls, std::string_view rest) {
  return fmt::format(R"({{"ph": "P", "name": "ProfileChunk", "id": {}, "ts": {}, "pid": 1, "tid": 9,
      "args": {{"data": {{"cpuProfile": {{{}}}, {}}}}}}})",
                     id, time, calls, rest);
}

const std::string kTraceNodes = R"json("nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}},
    {"id": 2, "parent": 1, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 4}}])json";

}  // namespace

TEST_CASE("a trace's spans become stacks with their own time") {
  const Profile profile = parsed(trace_of({
      trace_span("main", 100, 10),
      trace_event('B', "parse", 101, R"("args": {"filename": "a.py", "line": 3})"),
      trace_event('E', "", 104.5),
      trace_event('M', "thread_name", 0, R"("args": {"name": "worker"})"),
      trace_event('M', "process_name", 0, R"("args": {"name": "app"})"),
  }));
  CHECK(types_of(profile) == "span/nanoseconds");
  CHECK(rows_of(profile) ==
        "main 1000 process=app thread=worker @0\n"
        "main;parse@a.py:3 3500 process=app thread=worker @1000\n"
        "main 5500 process=app thread=worker @4500\n");
  CHECK(trace_intervals(profile) == "worker 0: main 0-10000\nworker 0: parse 1000-4500\n");
  CHECK(profile.notes.empty());
}

TEST_CASE("the order of a trace's events does not matter") {
  std::vector<std::string> events{trace_span("a", 0, 9),     trace_span("b", 0, 4),
                                  trace_span("c", 4, 5),     trace_span("a", 5, 1),
                                  trace_event('B', "d", 10), trace_event('E', "d", 12)};
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::shuffle(events.begin(), events.end(), random);
    CHECK(stacks(parsed(trace_of(events))) == "a;b 4000\na;c 4000\na;c;a 1000\nd 2000\n");
  }
}

TEST_CASE("of two spans with the same times, the order of the others says which is the outer") {
  std::vector<std::string> events{trace_span("all", 0, 5), trace_span("outer", 1, 2),
                                  trace_span("inner", 1, 2)};
  if (GENERATE(false, true)) std::reverse(events.begin(), events.end());
  CHECK(stacks(parsed(trace_of(events))) == "all 3000\nall;outer;inner 2000\n");
}

TEST_CASE("spans that do not nest are shortened, with a note unless it is by rounding") {
  const auto with = [](const std::string& second) {
    return parsed(trace_of({trace_span("a", 0, 10), second}));
  };
  CHECK(stacks(with(trace_span("b", 5, 6))) == "a 5000\na;b 5000\n");
  CHECK(stacks(with(trace_span("b", 9, 6))) == "a 10000\nb 5000\n");
  CHECK(with(trace_span("b", 9, 6)).notes.empty());
  CHECK_THAT(with(trace_span("b", 7, 9)).notes.at(0), Contains("overlap"));
}

TEST_CASE("a span with no end lasts as long as the one around it, or the trace") {
  const Profile profile = parsed(
      trace_of({trace_event('E', "earlier", 0), trace_span("a", 0, 4), trace_event('X', "b", 1),
                trace_event('B', "c", 5), trace_event('i', "last", 8)}));
  CHECK(stacks(profile) == "a 1000\na;b 3000\nc 3000\n");
  CHECK_THAT(profile.notes.at(0), Contains("end but never begin: 1"));
}

TEST_CASE("a trace's times since the epoch keep their nanoseconds") {
  CHECK(stacks(parsed(R"([{"ph": "B", "name": "a", "ts": 1700000000000000.001},
                          {"ph": "E", "ts": 1700000000000000.004}])")) == "a 3\n");
}

TEST_CASE("a time range gets its share of a long span") {
  CHECK(stacks(parsed(trace_of({trace_span("a", 0, 64e6)})), "time_range=8:24") ==
        "a 16000000000\n");
}

TEST_CASE("threads of one name or one ID in several processes stay apart") {
  const auto thread = [](int pid) {
    return fmt::format(R"({{"ph": "X", "name": "a", "ts": 0, "dur": {0}, "pid": {0}, "tid": 7}},
        {{"ph": "M", "name": "thread_name", "pid": {0}, "tid": 7, "args": {{"name": "main"}}}})",
                       pid);
  };
  CHECK(rows_of(parsed(trace_of({thread(1), thread(2)}))) ==
        "a 1000 thread=main 1:7 @0\na 2000 thread=main 2:7 @0\n");
}

TEST_CASE("async spans are on tracks of their own, and in no stack") {
  const auto edge = [](char phase, std::string_view name, int id, int time) {
    return trace_event(phase, name, time, fmt::format(R"("cat": "net", "id": {})", id));
  };
  const Profile profile =
      parsed(trace_of({edge('b', "get", 1, 0), edge('b', "get", 2, 1), edge('b', "dns", 1, 2),
                       edge('e', "dns", 1, 3), edge('e', "get", 1, 4), edge('b', "put", 3, 5),
                       edge('e', "get", 2, 6), edge('e', "put", 3, 7)}));
  CHECK(profile.sample_count() == 0);
  CHECK(trace_intervals(profile) ==
        "async 0: dns 2000-3000\nasync 0: get 0-4000\nasync 0: put 5000-7000\n"
        "async 1: get 1000-6000\n");
}

TEST_CASE("an async span keeps its detail, which is where clang 19 names a header") {
  const Profile profile =
      parsed(trace_of({trace_event('b', "Source", 0, R"("id": 0, "args": {"detail": "a.h"})"),
                       trace_event('e', "Source", 4, R"("id": 0)")}));
  const auto labels = profile.label_sets[profile.events.at(0)->intervals.at(0).labels];
  REQUIRE(labels.size() == 1);
  CHECK(profile.text(labels[0].key) == "detail");
  CHECK(profile.text(labels[0].text) == "a.h");
}

TEST_CASE("instants become markers, and counters readings") {
  const Profile profile = parsed(trace_of(
      {trace_event('i', "ready", 1), trace_event('C', "heap", 3, R"("args": {"bytes": 64})")}));
  const EventChunk& events = *profile.events.at(0);
  CHECK(profile.text(events.markers.at(0).name) == "ready");
  const Reading& reading = events.readings.at(0);
  CHECK(fmt::format("{} {} {} @{}", profile.text(reading.name), reading.value,
                    profile.text(reading.unit), reading.time) == "heap 64 bytes @2000");
}

TEST_CASE("profile chunks give samples on the thread that started the profile") {
  const Profile profile = parsed(trace_of({
      profile_chunk(1, 30, R"("samples": [2])", R"("timeDeltas": [3], "endTime": 19)"),
      profile_chunk(1, 20, kTraceNodes + R"(, "samples": [2, 2])",
                    R"("timeDeltas": [1, 2], "lines": [7, 0])"),
      profile_start(1, 10),
      trace_span("task", 10, 9),
  }));
  CHECK(types_of(profile) == "samples/count cpu/nanoseconds span/nanoseconds");
  CHECK(profile.default_sample_type == "cpu");
  CHECK(rows_of(profile) ==
        "f@a.js:7 1 2000 0 thread=thread 1 @1000\n"
        "f@a.js:5 1 3000 0 thread=thread 1 @3000\n"
        "f@a.js:5 1 3000 0 thread=thread 1 @6000\n"
        "task 0 0 9000 thread=thread 1 @0\n");
}

TEST_CASE("an early trace has a whole CPU profile in one event") {
  const std::string whole =
      R"("args": {"data": {"cpuProfile": {)" + kTraceNodes +
      R"(, "startTime": 5, "endTime": 9, "samples": [2], "timeDeltas": [1]}}})";
  CHECK(stacks(parsed(trace_of({trace_event('I', "CpuProfile", 9, whole)}))) == "f 3000\n");
}

TEST_CASE("a CPU profile that repeats another or has lost its nodes is left out, with a note") {
  const auto with = [](int start, const std::string& calls) {
    return parsed(trace_of(
        {profile_start(1, 0),
         profile_chunk(1, 9, kTraceNodes + R"(, "samples": [2, 2])", R"("timeDeltas": [1, 8])"),
         profile_start(2, start), profile_chunk(2, 19, calls, R"("timeDeltas": [1])")}));
  };
  const std::string calls = kTraceNodes + R"(, "samples": [2])";
  CHECK(with(10, calls).sample_count() == 3);
  CHECK(with(4, calls).sample_count() == 2);
  CHECK_THAT(with(4, calls).notes.at(0), Contains("another one covers its thread"));
  CHECK_THAT(with(10, R"("samples": [2])").notes.at(0), Contains("no node has the ID 2"));
}

TEST_CASE("a trace that is cut off gives its whole events, with one note") {
  const std::string start = "[" + trace_span("a", 0, 4) + ",\n";
  const Profile profile =
      parsed(GENERATE_REF(as<std::string>(), start, start + R"({"ph": "X", "na)",
                          gzip(start).substr(0, gzip(start).size() - 4)));
  CHECK(stacks(profile) == "a 4000\n");
  REQUIRE(profile.notes.size() == 1);
  CHECK_THAT(profile.notes[0], Contains("cut off"));
}

TEST_CASE("a trace's bad events are skipped, and bad JSON is refused") {
  const std::string text = trace_of({trace_span("a", 0, 4), trace_span("b", 1, -2), "{}"});
  CHECK(parsed(text).notes.at(0) ==
        "skipped 1 of 3 events, at traceEvents[1]: \"dur\" is negative");
  CHECK_THAT(error_of(read_profile(text, {.strict = true})), Contains("traceEvents[1]"));
  CHECK_THAT(refusal(trace_of({trace_span("a", 0, 4), "{?}", "{}"})), Contains("line 2, column 2"));
  CHECK_THAT(refusal(trace_of({})), Contains("no spans"));
  CHECK_THAT(refusal(R"({"traceEvents": [{"ph)"), Contains("cut off"));
}

}  // namespace profscope
