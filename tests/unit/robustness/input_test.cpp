// Compressed input, and the limits that hold for every format.
#include <string>

#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/formats/read.h"
#include "profile/host/files.h"
#include "tests/unit/robustness/inputs.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

using Catch::Contains;
using namespace std::string_literals;

std::string limited(std::string_view bytes, const Limits& limits) {
  return error_of(read_profile(bytes, {.limits = limits}));
}

}  // namespace

TEST_CASE("a gzip header may have extra data, a name and a comment, in each member") {
  std::string member = gzip("main;parse 3\n");
  member[3] = 4 | 8 | 16;
  member.insert(10, "\x08\0"s + "12345678" + "a name\0"s + std::string(100'000, 'c') + '\0');
  CHECK(stacks(must(read_profile(member + member))) == "main;parse 6\n");
}

TEST_CASE("a wrong gzip checksum is an error") {
  std::string bytes = gzip("main;parse 3\n");
  bytes[bytes.size() - 8] ^= 1;
  CHECK_THAT(limited(bytes, {}), Contains("checksum"));
}

TEST_CASE("the size limit holds for every layer of compression") {
  const std::string padded = gzip(gzip("main 1\n") + std::string(1 << 20, '\0'));
  CHECK(limited(padded, {}) == "no error");
  CHECK_THAT(limited(padded, {.max_input_size = 1000}), Contains("-max_input_size"));
}

TEST_CASE("the limits on strings and stacks hold for every format") {
  for (const std::string& path : files_under("tests/fuzz/seeds/profiles")) {
    INFO(path);
    const std::string bytes = must(read_file(path));
    CHECK_THAT(limited(bytes, {.max_input_size = 30}), Contains("-max_input_size"));
    CHECK_THAT(limited(bytes, {.max_stack_depth = 0}), Contains("-max_stack_depth"));
    CHECK_THAT(limited(bytes, {.max_string_length = 3}), Contains("-max_string_length"));
  }
}

TEST_CASE("the stacks that a call tree stands for count towards the size limit") {
  std::string tree = R"({"startTime":0,"endTime":1,"nodes":[{"id":0,"callFrame":{}})";
  for (int id = 1; id < 1000; ++id) {
    tree += fmt::format(R"(,{{"id":{},"parent":{},"hitCount":1,"callFrame":{{}}}})", id, id - 1);
  }
  tree += "]}";
  CHECK(limited(tree, {.max_input_size = 2'100'000}) == "no error");
  CHECK_THAT(limited(tree, {.max_input_size = 1'900'000}), Contains("-max_input_size"));
}

TEST_CASE("so do the stacks of nested regions") {
  std::string lines = R"({"profscope_regions":1,"program":"","started":0,"counters":[["wall","ns"]]}
{"event":"thread","lane":1,"tid":7,"name":"app"}
)";
  for (int hit = 0; hit < 1000; ++hit) {
    lines += fmt::format(R"({{"event":"enter","hit":{0},"name":"r{0}","count":1,"at":0,"lane":1}})",
                         hit) +
             "\n";
  }
  CHECK(limited(lines, {.max_input_size = 2'100'000}) == "no error");
  CHECK_THAT(limited(lines, {.max_input_size = 1'900'000}), Contains("-max_input_size"));
}

TEST_CASE("perf's inlined frames may be as many as a stack may have") {
  std::string sample = "app 7 1.0: cycles:\n";
  for (int frame = 1; frame < 1'000'000; ++frame) sample += "\t4005b1 lex (inlined)\n";
  const Profile profile = must(read_profile(sample + "\t4005b1 main (/bin/app)\n\n"));
  CHECK(profile.lines_of(profile.stacks[StackId{0}][0]).size() == 1'000'000);
}

TEST_CASE("inlined calls count as frames") {
  const std::string bytes = encode_pprof(from_stacks("main+a+b;c+d 1"));
  CHECK(limited(bytes, {.max_stack_depth = 5}) == "no error");
  CHECK_THAT(limited(bytes, {.max_stack_depth = 4}), Contains("-max_stack_depth"));
}

TEST_CASE("a time that could overflow a difference is refused") {
  const auto sample_at = [](std::string_view time) {
    return fmt::format("app 7 {}: cycles: 4005b1 main (/bin/app)\n", time);
  };
  CHECK(limited(sample_at("0.0") + sample_at("2000000000.0"), {}) == "no error");
  CHECK_THAT(limited(sample_at("0.0") + sample_at("9000000000.0"), {}), Contains("73 years"));
}

}  // namespace profscope
