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

TEST_CASE("a bad folded line is named, unless it is where the file was cut") {
  CHECK_THAT(refusal("a;b 1\na;c\na;d 2\n"), Contains("line 2: expected a stack and a count"));
  CHECK_THAT(refusal("a;b 1\na;c 1,5\n"), Contains("line 2"));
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

}  // namespace profscope
