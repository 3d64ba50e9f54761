#include "tests/unit/formats/reading.h"

namespace profscope {

TEST_CASE("a goroutine has its state, wait and creator as labels") {
  CHECK(rows_of(parsed("goroutine 22 gp=0xc0 m=nil [chan receive, 5 minutes, locked to thread]:\n"
                       "main.(*T).wait(...)\n\t/src/a.go:3\n"
                       "main.Map[...]({0x1, 0x2?}, 0x3)\n\t/my src/a.go:9 +0x25 fp=0x1 sp=0x2\n"
                       "...12 frames elided...\n"
                       "created by main.main in goroutine 1\n\t/src/a.go:20 +0x1\n\n"
                       "goroutine 7 [running]:\n"
                       "\tgoroutine running on other thread; stack unavailable\n")) ==
        "main.Map[...]@/my src/a.go:9+main.(*T).wait@/src/a.go:3 1 creator=main.main "
        "goroutine_id=22 state=chan receive wait=300\n"
        "[stack unavailable] 1 goroutine_id=7 state=running\n");
}

TEST_CASE("a traceback is found among log lines, behind their prefix") {
  const Profile profile = parsed(
      "12:00:01 app[5]: listening on port 80\n"
      "12:00:02 app[5]: goroutine 1 [running]:\n"
      "12:00:02 app[5]: main.load(0x0)\n"
      "12:00:02 cron[6]: tick\n"
      "12:00:02 app[5]: \tC:/src/a.go:3 +0x1\n"
      "12:00:02 app[5]: main.main()\n"
      "12:00:02 app[5]:         C:/src/a.go:9 +0x1\n"
      "12:00:03 init[1]: calling app.Restart()\n"
      "12:00:03 init[1]: dialing localhost:80");
  CHECK(rows_of(profile) ==
        "main.main@C:/src/a.go:9;main.load@C:/src/a.go:3 1 goroutine_id=1 state=running\n");
}

TEST_CASE("a goroutine has its own labels, as Go 1.26 and 1.27 write them") {
  const std::string stack = "\nmain.f()\n\t/a.go:1 +0x1\n";
  for (const char* heading :
       {R"(goroutine 7 [sleep, 2 minutes labels:{"a": "", "b c": "\u00e9]:, }\"", "r": "/x"}]:)",
        R"(goroutine 7 [sleep, 2 minutes] {a: , "b c": "\u00e9]:, }\"", r: /x}:)"}) {
    CHECK(rows_of(parsed(heading + stack)) ==
          "main.f@/a.go:1 1 a=(empty) b c=é]:, }\" goroutine_id=7 r=/x state=sleep wait=120\n");
  }
}

TEST_CASE("a goroutine that is not understood is skipped with a warning") {
  const std::string good = "goroutine 1 [sleep]:\nmain.main()\n\t/a.go:1 +0x1\n";
  for (const char* bad : {"goroutine 2 [sleep] <new>:\nmain.f()\n\t/a.go:2 +0x1\n",
                          "app: goroutine 2 [sleep] {a: \"}:\nmain.f()\n\t/a.go:2 +0x1\n",
                          "goroutine 2 [sleep]:\nmain.f()\nat a.go, line 2\n",
                          "goroutine 2 (sleep):\nmain.f()\n\t/a.go:2 +0x1\n",
                          "goroutine 2 [sleep]:\nmain.f()\n\t/a.go\n"}) {
    const Profile profile = parsed(good + bad);
    CHECK(rows_of(profile) == "main.main@/a.go:1 1 goroutine_id=1 state=sleep\n");
    REQUIRE(profile.notes.size() == 1);
    CHECK_THAT(profile.notes[0], Catch::StartsWith("skipped 1 of 2 goroutines, at line "));
    CHECK(!read_profile(good + bad, {.strict = true}));
  }
  CHECK_THAT(refusal("goroutine 1 [sleep]:\nmain.main()\n\t/a.go\n"), Catch::Contains("line 3"));
}

TEST_CASE("a dump with no final newline keeps its last goroutine") {
  for (const char* end : {"", "\nexit status 2", "\n  ", "\n...additional frames elided...",
                          "\ncreated by main.main in goroutine 1", "\nmain.wo"}) {
    CHECK(rows_of(parsed(fmt::format("goroutine 2 [sleep]:\nmain.f()\n\t/a.go:1 +0x1{}", end))) ==
          "main.f@/a.go:1 1 goroutine_id=2 state=sleep\n");
  }
}

TEST_CASE("a dump keeps its stacks when a paste or a logger changes its tabs and line spacing") {
  for (const char* indent : {"\t", "", "app: ", "app: #011", "\xc2\xa0 "}) {
    for (const char* end : {"\n", "\n\n"}) {
      const std::string text = fmt::format(
          "goroutine 2 [sleep]:{1}main.f(){1}{0}/a.go:1 +0x1{1}main.g(){1}{0}/b.s:2{1}{1}"
          "runtime stack:{1}runtime.throw(){1}{0}/c.go:3{1}",
          indent, end);
      CHECK(rows_of(parsed(text)) == "main.g@/b.s:2;main.f@/a.go:1 1 goroutine_id=2 state=sleep\n");
    }
  }
}

TEST_CASE("the frames on the two sides of elided ones do not call each other") {
  CHECK(rows_of(parsed("goroutine 2 [sleep]:\nmain.f(...)\n\t/a.go:1\n...101 frames elided...\n"
                       "main.g()\n\t/a.go:2 +0x1\n")) ==
        "main.g@/a.go:2;[frames elided];main.f@/a.go:1 1 goroutine_id=2 state=sleep\n");
}

TEST_CASE("a debug=1 profile with fewer goroutines than its heading gives gets a warning") {
  CHECK(parsed("goroutine profile: total 3\n2 @ 0x11\n1 @ 0x21\n").notes.empty());
  const Profile cut = parsed("goroutine profile: total 3\n2 @ 0x11\n");
  REQUIRE(cut.notes.size() == 1);
  CHECK_THAT(cut.notes[0], Catch::Contains("a total of 3, but the samples add up to 2"));
}

TEST_CASE("the comments of debug=1 give frames and labels") {
  // f calls itself through g, which is inlined. The tabs were lost in a paste.
  const std::string text =
      "goroutine profile: total 3\n"
      "2 @ 0x11 0x1021 0x1031 0x1021 0x1031 0x7001 0x21\n"
      "# labels: {\"route\":\"/cart\"}\n"
      "#  0x1020  main.g[struct { a int }]+0x20  /my src/a.go:3\n"
      "#  0x1030  main.f+0x30  /my src/a.go:8\n"
      "#  0x1030  main.f+0x30  /my src/a.go:8\n"
      "#  0x7000\n\n"
      "1 @ 0x41\n";
  CHECK(rows_of(parsed(text)) ==
        "0x7000;main.f@/my src/a.go:8;main.f@/my src/a.go:8+main.g[struct { a int }]@/my src/a.go:3"
        " 2 route=/cart\n0x40 1\n");
  CHECK(rows_of(must(read_profile(text, {.symbolize = false}))) ==
        "0x20;0x7000;0x1030;0x1020;0x1030;0x1020;0x10 2\n0x40 1\n");
}

}  // namespace profscope
