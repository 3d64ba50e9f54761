#include <string>

#include "tests/unit/formats/reading.h"

namespace profscope {

using Catch::Contains;

TEST_CASE("folded names keep their spaces and numbers") {
  CHECK(
      rows_of(parsed("# a comment 1\r\nmain;f(int, char) 3\r\n\r\nThread 12\t4\r\n#0;g [5]\r\n")) ==
      "main;f(int, char) 3\nThread 12 4\n#0;g 5\n");
}

TEST_CASE("one fractional count makes all counts fixed point") {
  const Profile profile = parsed("a;b 2\na;c 0.125\na;d 1.5e+03\na;e 0.0016\n");
  CHECK(rows_of(profile) == "a;b 2000\na;c 125\na;d 1500000\na;e 2\n");
  CHECK(profile.sample_types[0].decimals == 3);
  CHECK(profile.notes.size() == 1);
}

TEST_CASE("whole counts stay exact") {
  CHECK(rows_of(parsed("a;b 9007199254740993\na 19.0\n")) == "a;b 9007199254740993\na 19\n");
}

TEST_CASE("two columns are a comparison") {
  CHECK(rows_of(parsed("a;b 3 5\na;c 0 1\na;d 7")) == "a;b 3 before\na;b 5\na;c 1\n");
}

TEST_CASE("one line with one count, however late, means that the others end in a number") {
  std::string text;
  for (int line = 0; line < 20'000; ++line) text += "pool;worker 7 1\n";
  CHECK_FALSE(parsed(text + "pool;idle 1\n").is_comparison());
}

TEST_CASE("banners among folded stacks are skipped, even those that end in a number") {
  const Profile profile =
      parsed("py-spy> Sampling.\na;b 1\na;c 2\nd 3\npy-spy> Wrote it. Samples: 6 Errors: 0\n");
  CHECK(rows_of(profile) == "a;b 1\na;c 2\nd 3\n");
  REQUIRE(profile.notes.size() == 1);
  CHECK_THAT(profile.notes[0], Contains("skipped 2 of 5 lines, the first at line 1: expected"));
  CHECK(parsed("a;b 1 2\nSamples: 3\na;c 3 4\n").is_comparison());
}

TEST_CASE("a folded file that is mostly bad is refused at its first bad line") {
  CHECK_THAT(refusal("a;b 1\na;c 1,5\na;d\n"), Contains("line 2: expected a stack and a count"));
}

TEST_CASE("spaces around a folded frame are no part of its name") {
  CHECK(rows_of(parsed(" a ; b c; ;d  1\n")) == "a;b c;d 1\n");
}

TEST_CASE("py-spy's frames have a file and a line") {
  CHECK(rows_of(parsed("<module> (bin/serve:8);run (C:\\P (x86)\\a.py:3);f (b.py) 1\n")) ==
        "<module>@bin/serve:8;run@C:\\P (x86)\\a.py:3;f@b.py:0 1\n");
  const std::string others = "thread (0x7F);f(a.py:3);at (12:30);g (a.js:1:2);(a.py:3);h (int) 1\n";
  CHECK(rows_of(parsed(others)) == others);
}

TEST_CASE("a last folded line with no ending may be cut off") {
  CHECK_THAT(error_of(read_profile("a;b 1\na;c", {.strict = true})), Contains("line 2: expected"));
  const Profile cut = parsed("a;b 1\na;c");
  CHECK(rows_of(cut) == "a;b 1\n");
  CHECK_THAT(cut.notes.at(0), Contains("line 2") && Contains("left out"));
  CHECK_THAT(parsed("a;b 1\na;c 2").notes.at(0), Contains("line 2") && Contains("kept"));
}

TEST_CASE("a very deep folded stack loads, up to the limit") {
  std::string text;
  for (int depth = 0; depth < 100'000; ++depth) text += "f;";
  text += "leaf 1\n";
  CHECK(parsed(text).stacks[StackId{0}].size() == 100'001);
  CHECK_THAT(refusal(text, {.max_stack_depth = 1000}), Contains("-max_stack_depth"));
}

}  // namespace profscope
