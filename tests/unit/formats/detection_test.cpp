#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {

using Catch::Contains;

TEST_CASE("an unknown file is described") {
  CHECK_THAT(refusal("<!DOCTYPE html><title>Sign in</title><input type=password>"),
             Contains("an HTML login page titled \"Sign in\""));
  CHECK_THAT(refusal("\177ELF\2\1\1"), Contains("an ELF executable"));
  CHECK_THAT(refusal("{\"error\": \"denied\"}"), Contains("JSON that begins"));
  CHECK_THAT(refusal("Copyright 2020\nAll rights\nreserved.\n"), Contains("text that begins"));
}

TEST_CASE("lines that end in a lone carriage return are not taken for one line") {
  CHECK_THAT(refusal(GENERATE("a;b 1\ra;c 2\r", "heap_v2/1\r  t*: 1: 8 [0: 0]\r")),
             Catch::Contains("lone carriage return"));
}

TEST_CASE("other files whose lines end in numbers are not taken for folded stacks") {
  const std::string costs =
      "12 4\n13 5\n14 6\n15 7\n16 8\n17 9\n18 1\n19 2\n20 3\n21 4\n22 5\n23 6\n";
  CHECK_THAT(refusal("version: 1\nfn=main\n" + costs), Contains("a callgrind file"));
  CHECK_THAT(refusal("$ cat a.hp\nJOB \"a\"\nBEGIN_SAMPLE 0\n" + costs), Contains("its JOB line"));
  CHECK_THAT(refusal("main 1 0.5 40\nparse 2 0.5 60\n"), Contains("text that"));
  CHECK_THAT(refusal("listening on port 80\nready\nserved request 1\n"), Contains("text that"));
}

TEST_CASE("folded stacks outweigh one line of another format") {
  const std::string stray = GENERATE("goroutine 1 [running]:\n", "app 7 1.5: 3 cycles:\n");
  CHECK(rows_of(parsed(stray + "a;b 1\na;c 2\n")) == "a;b 1\na;c 2\n");
}

TEST_CASE("JSON is told by its outermost keys") {
  CHECK_THAT(refusal(GENERATE(R"({"startTime": 1, "endTime": 2, "samples": [{"cpu": 3}]})",
                              R"({"log": [{"args": {"nodes": [{"callFrame": {}}]}}]})",
                              R"({"a": {"shared": true, "frames": 60}})")),
             Contains("JSON that begins"));
  CHECK(rows_of(parsed(R"({"head": {"callFrame": {"functionName": "f"}, "selfSize": 8}})")) ==
        "f 8\n");
}

TEST_CASE("a format that is known but not read is named, with what to do") {
  using namespace std::string_view_literals;
  CHECK_THAT(refusal("go 1.26 trace\0\0\0"sv), Contains("`go tool trace -pprof=sched FILE"));
  CHECK_THAT(
      refusal("\n\x13\xA2\x02\x10\x82\x47\x7A\x76\xB2\x8D\x42\xBA\x81\xDC\x33\x32\x6D\x57\xA0\x79"),
      Contains("`traceconv json"));
  CHECK_THAT(refusal("Nettrace\x14\0\0\0"sv), Contains("`dotnet-trace convert"));
  CHECK_THAT(refusal(R"({"meta": {"interval": 1, "markerSchema": []}, "libs": [)"),
             Contains("a Firefox Profiler file"));
}

TEST_CASE("JSON's telling keys may come late") {
  const std::string late = R"({"title": ")" + std::string(100'000, 'x') + R"(", "profile":
      {"nodes": [{"id": 1, "callFrame": {"functionName": "f"}}], "samples": [1]}})";
  CHECK(rows_of(parsed(late)) == "f 1\n");
}

TEST_CASE("a named format overrides detection") {
  CHECK(rows_of(parsed("banner\nidle 3\n", {.format = "folded"})) == "idle 3\n");
  CHECK(error_of(read_profile("a;b 1\n", {.format = "pprof"})) ==
        "not profile.proto, as -format says: it looks like folded stacks");
}

TEST_CASE("no format makes an empty profile of text that is not its own") {
  const std::string format = GENERATE("prof", "jemalloc", "cpuprofile", "speedscope", "goroutines",
                                      "perf_script", "folded");
  const std::string text =
      GENERATE("some words\nand more\n", "some words", "# a comment\n", "{}\n");
  CAPTURE(format, text);
  CHECK_FALSE(read_profile(text, {.format = format}));
}

}  // namespace profscope
