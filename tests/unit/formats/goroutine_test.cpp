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

TEST_CASE("a goroutine that was cut is left out, and a bad position is named") {
  CHECK(rows_of(parsed("goroutine 1 [sleep]:\nmain.main()\n\t/a.go:1 +0x1\n\n"
                       "goroutine 2 [sleep]:\ntime.Sleep(0x1)\n\t/t.go:1 +0x1\nmain.wo")) ==
        "main.main@/a.go:1 1 goroutine_id=1 state=sleep\n");
  CHECK_THAT(refusal("goroutine 1 [sleep]:\nmain.main()\n\t/a.go\n"), Catch::Contains("line 3"));
}

}  // namespace profscope
