#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {
namespace {

std::string cpuprofile_with(const std::string& members) {
  return R"json({"nodes": [
    {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
    {"id": 2, "callFrame": {"functionName": "", "url": "file:///a/b.js", "lineNumber": 0},
     "hitCount": 1, "children": [3]},
    {"id": 3, "callFrame": {"functionName": "f"}, "hitCount": 3}],
    "startTime": 100, "endTime": 140)json" +
         members + "}";
}

std::string speedscope_with(const std::string& profiles) {
  return R"({"shared": {"frames": [{"name": "a"}, {"name": "b", "file": "b.c", "line": 7}]},
             "profiles": [)" +
         profiles + "]}";
}

}  // namespace

using Catch::Contains;

TEST_CASE("V8 samples are put in order, and each lasts until the next") {
  const Profile profile =
      parsed(cpuprofile_with(R"(, "samples": [3, 3, 2], "timeDeltas": [10, 20, -5])"));
  CHECK(rows_of(profile) ==
        "(anonymous b.js:1)@/a/b.js:1;f 1 15000 @10000\n"
        "(anonymous b.js:1)@/a/b.js:1 1 5000 @25000\n"
        "(anonymous b.js:1)@/a/b.js:1;f 1 10000 @30000\n");
  CHECK(profile.duration_nanos == 40'000);
}

TEST_CASE("V8 hit counts share the duration when there are no samples") {
  CHECK(rows_of(parsed(cpuprofile_with(""))) ==
        "(anonymous b.js:1)@/a/b.js:1 1 10000\n(anonymous b.js:1)@/a/b.js:1;f 3 30000\n");
}

TEST_CASE("an early V8 profile nests its nodes") {
  CHECK(rows_of(parsed(R"json({"head": {"functionName": "(root)", "id": 1, "children": [
      {"functionName": "f", "url": "a.js", "lineNumber": 4, "id": 2, "children": []}]},
      "startTime": 1, "endTime": 1, "samples": [2], "timestamps": [1000005, 1000007]})json")) ==
        "f@a.js:4 1 2000 @0\n");
}

TEST_CASE("the liberties that converters take are accepted") {
  CHECK(rows_of(parsed(R"({"head": {"functionName": "f", "url": "a.js", "lineNumber": "4",
                                    "hitCount": 2}})")) == "f@a.js:4 2\n");
  CHECK(rows_of(parsed(speedscope_with(
            R"({"type": "sampled", "name": "x", "samples": [[[0]]], "weights": [3]})"))) ==
        "a 1 3 thread=x\n");
}

TEST_CASE("a bad V8 profile's error gives the place") {
  CHECK_THAT(refusal(cpuprofile_with(R"(, "samples": [3, 9])")),
             Contains("samples[1]: no node has the ID 9"));
  CHECK_THAT(refusal(cpuprofile_with(R"(, "samples": [3,)")), Contains("line 6"));
  CHECK_THAT(refusal(cpuprofile_with(""), {.max_json_depth = 3}), Contains("-max_json_depth"));
  CHECK_THAT(refusal(R"({"nodes": [{"id": 1, "callFrame": {}, "children": [1]}], "samples": [1]})"),
             Contains("its own ancestor"));
}

TEST_CASE("speedscope profiles are threads on one time axis") {
  const Profile profile = parsed(speedscope_with(R"(
      {"type": "sampled", "name": "main", "unit": "microseconds", "startValue": 12,
       "samples": [[0], [0, 1]], "weights": [1.5, 2]},
      {"type": "evented", "name": "main", "unit": "nanoseconds", "startValue": 10000,
       "endValue": 10009, "events": [
         {"type": "O", "frame": 0, "at": 10001}, {"type": "O", "frame": 1, "at": 10003},
         {"type": "C", "frame": 1, "at": 10004}]})"));
  CHECK(types_of(profile) == "samples/count time/nanoseconds");
  CHECK(rows_of(profile) ==
        "a 1 1500 thread=main @2000\n"
        "a;b@b.c:7 1 2000 thread=main @3500\n"
        "a 1 2 thread=main (2) @1\n"
        "a;b@b.c:7 1 1 thread=main (2) @3\n"
        "a 1 5 thread=main (2) @4\n");
  CHECK(profile.duration_nanos == 5500);
}

TEST_CASE("speedscope units that do not convert get a sample type each") {
  const Profile profile = parsed(speedscope_with(R"(
      {"type": "sampled", "name": "x", "unit": "bytes", "samples": [[0]], "weights": [64]},
      {"type": "sampled", "name": "y", "unit": "none", "samples": [[0]], "weights": [0.25]})"));
  CHECK(types_of(profile) == "samples/count space/bytes weight/count");
  CHECK(rows_of(profile) == "a 1 64 0 thread=x\na 1 0 250 thread=y\n");
  CHECK(profile.sample_types[2].decimals == 3);
}

TEST_CASE("a speedscope frame closes the frames inside it, whose own events may be lost or late") {
  const auto read = [](const std::string& late) {
    return parsed(speedscope_with(R"({"type": "evented", "name": "x", "endValue": 9, "events": [
        {"type": "O", "frame": 1, "at": 0}, {"type": "O", "frame": 0, "at": 0},
        {"type": "O", "frame": 1, "at": 0}, {"type": "C", "frame": 0, "at": 4},)" +
                                  late + R"({"type": "C", "frame": 1, "at": 6}]})"));
  };
  const Profile profile = read(GENERATE("", R"({"type": "C", "frame": 1, "at": 4},)"));
  CHECK(rows_of(profile) == "b@b.c:7;a;b@b.c:7 1 4 thread=x @0\nb@b.c:7 1 2 thread=x @4\n");
  CHECK_THAT(profile.notes.at(0), Contains("skipped 1 of") && Contains("profiles[0]: events[3]"));
}

TEST_CASE("a speedscope sample that is not understood is skipped, but a limit still holds") {
  const std::string text = speedscope_with(R"({"type": "sampled", "name": "x",
      "samples": [[0], [9], [0], [0, 0]], "weights": ["1", 2, null, 4]})");
  const Profile profile = parsed(text);
  CHECK(rows_of(profile) == "a 1 1 thread=x\na;a 1 4 thread=x\n");
  CHECK_THAT(profile.notes.at(0), Contains("2 of 4") && Contains("samples[1]: there is no frame"));
  CHECK_THAT(refusal(text, {.max_stack_depth = 1}), Contains("-max_stack_depth"));
}

TEST_CASE("the members of a JSON profile may come in any order") {
  CHECK(rows_of(parsed(R"({"profiles": [{"weights": [2], "samples": [[1, 0]], "unit": "bytes",
      "name": "x", "type": "sampled"}], "shared": {"frames": [{"name": "a"}, {"name": "b"}]}})")) ==
        "b;a 1 2 thread=x\n");
  CHECK(
      rows_of(parsed(R"({"timeDeltas": [1], "samples": [2], "endTime": 9, "startTime": 5, "nodes": [
      {"id": 2, "callFrame": {"functionName": "g"}},
      {"children": [2], "id": 1, "callFrame": {"functionName": "f"}}]})")) == "f;g 1 3000 @1000\n");
}

TEST_CASE("times since the epoch are exact to the nanosecond") {
  const auto rows = [](std::string_view unit, std::string_view open, std::string_view close) {
    return rows_of(parsed(speedscope_with(fmt::format(
        R"({{"type": "evented", "name": "x", "unit": "{0}", "startValue": {1}, "events": [
            {{"type": "O", "frame": 0, "at": {1}}}, {{"type": "C", "frame": 0, "at": {2}}}]}})",
        unit, open, close))));
  };
  CHECK(rows("nanoseconds", "1700000000000000001", "1700000000000000004") == "a 1 3 thread=x @0\n");
  CHECK(rows("seconds", "1700000000.999999999", "1700000001.000000002") == "a 1 3 thread=x @0\n");
  CHECK(rows("seconds", "-1700000001.000000002", "-1700000000.999999999") == "a 1 3 thread=x @0\n");
  CHECK_THAT(refusal(cpuprofile_with(R"(, "samples": [3], "timeDeltas": [1e17])")),
             Contains("timeDeltas[0]: the value 1e+20 is too large"));
}

TEST_CASE("a .heapprofile has each node's own bytes") {
  const std::string tree = R"json({"samples": [{"size": 99, "nodeId": 2}], "head": {"children": [
      {"children": [{"callFrame": {"functionName": "g"}, "selfSize": 8, "children": []}],
       "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 0}, "selfSize": 16},
      {"callFrame": {"functionName": "g"}, "selfSize": 4}],
      "callFrame": {"functionName": "(root)"}, "selfSize": 0}})json";
  const Profile profile =
      parsed(GENERATE_REF(as<std::string>(), tree, R"({"profile": )" + tree + "}"));
  CHECK(types_of(profile) == "inuse_space/bytes");
  CHECK(rows_of(profile) == "f@a.js:1;g 8\nf@a.js:1 16\ng 4\n");
  CHECK_THAT(refusal(tree.substr(0, 200)), Contains("cut off at line 3"));
  CHECK_THAT(refusal(R"({"head": {"children": [{"children": [{"selfSize": []}]}]}})"),
             Contains("children[0]: children[0]: expected a number for \"selfSize\""));
}

TEST_CASE("the frames of a call tree's very deep stacks have a limit") {
  const auto chain = [](int depth) {
    std::string nodes;
    for (int id = 1; id <= depth; ++id) {
      nodes += fmt::format(R"(, {{"id": {}, "parent": {}, "hitCount": 1, "callFrame": {{}}}})", id,
                           id - 1);
    }
    return R"({"nodes": [{"id": 0, "callFrame": {}})" + nodes + "]}";
  };
  CHECK(refusal(chain(1001), {.max_deep_frames = 1001 + 1002}) == "no error");
  CHECK_THAT(refusal(chain(1002), {.max_deep_frames = 1001 + 1002}), Contains("-max_deep_frames"));
}

TEST_CASE("a bad speedscope file's error gives the place") {
  CHECK_THAT(refusal(speedscope_with(R"({"type": "sampled", "samples": [[5]], "weights": [1]})")),
             Contains("profiles[0]: samples[0]: there is no frame 5"));
  CHECK_THAT(refusal(speedscope_with(
                 R"({"type": "evented", "events": [{"type": "C", "frame": 0, "at": 0}]})")),
             Contains("events[0]: it closes a frame"));
}

}  // namespace profscope
