#include <array>
#include <vector>

#include "profile/model/builder.h"
#include "profile/query/select/selection.h"
#include "tests/unit/support/support.h"

namespace profscope {

TEST_CASE("hide gives a hidden leaf's time to its caller") {
  const Profile profile = from_stacks("main;parse;memcpy 30\nmain;parse 10");
  CHECK(top(profile, "hide=memcpy") == "40 40 parse\n0 40 main\n");
}

TEST_CASE("frame filters choose samples and cut stacks") {
  const Profile profile = from_stacks("main;read;parse;alloc 3\nmain;write;alloc 2\nmain;read 1");
  CHECK(stacks(profile, "focus=read") == "main;read 1\nmain;read;parse;alloc 3\n");
  CHECK(stacks(profile, "focus=read&focus=alloc") == "main;read;parse;alloc 3\n");
  CHECK(stacks(profile, "ignore=parse|write") == "main;read 1\n");
  CHECK(stacks(profile, "show=alloc|write") == "alloc 3\nwrite;alloc 2\n");
  CHECK(stacks(profile, "show_from=read") == "read 1\nread;parse;alloc 3\n");
  CHECK(stacks(profile, "prune_from=read") == "main;read 4\nmain;write;alloc 2\n");
}

TEST_CASE("filters see inside inlined calls") {
  const Profile profile = from_stacks("main;outer+middle+inner 5");
  CHECK(stacks(profile, "hide=middle") == "main;outer;inner 5\n");
  CHECK(stacks(profile, "show_from=middle") == "middle;inner 5\n");
  CHECK(stacks(profile, "prune_from=middle") == "main;outer;middle 5\n");
  CHECK(stacks(profile, "noinlines=t") == "main;outer 5\n");
}

TEST_CASE("the granularity says what one node is") {
  const Profile profile = from_stacks("f@a.c:1 1\nf@a.c:2 2\ng@a.c:9 4");
  CHECK(top(profile) == "4 4 g\n3 3 f\n");
  CHECK(top(profile, "g=files") == "7 7 a.c\n");
  CHECK(top(profile, "g=lines") == "4 4 g a.c:9\n2 2 f a.c:2\n1 1 f a.c:1\n");
}

TEST_CASE("recursion counts once, and can be collapsed") {
  const Profile profile = from_stacks("main;a;b;a;b;a;c 2");
  CHECK(top(profile) == "2 2 c\n0 2 a\n0 2 b\n0 2 main\n");
  CHECK(stacks(profile, "collapse=t") == "main;a;b;a;c 2\n");
}

TEST_CASE("labels choose samples and become frames") {
  const Profile profile = from_stacks("a 1 user=ann size=8\nb 2 user=bob size=64\nc 4");
  CHECK(stacks(profile, "tagfocus=user=ann") == "a 1\n");
  CHECK(stacks(profile, "tagfocus=size=9:") == "b 2\n");
  CHECK(stacks(profile, "tagignore=bob") == "a 1\nc 4\n");
  CHECK(stacks(profile, "tagfocus=user=.&tagroot=user") == "ann;a 1\nbob;b 2\n");
}

TEST_CASE("own_code folds libraries into their caller, and loses no sample") {
  const Profile profile = from_stacks(
      "runtime.main;main.load;sort.Slice;main.less;strings.Compare 5\n"
      "runtime.main;main.load;os.ReadFile 3\n"
      "runtime.gcBgMarkWorker 2");
  CHECK(stacks(profile, "own_code=t") == "[library code] 2\nmain.load 3\nmain.load;main.less 5\n");
}

TEST_CASE("own_code tells namesakes apart by their binaries, whichever comes first") {
  const bool library_first = GENERATE(true, false);
  ProfileBuilder builder;
  builder.add_sample_type({"samples", "count"});
  const Line line{builder.function("checksum")};
  for (const bool is_library : {library_first, !library_first}) {
    const StringId file = builder.string(is_library ? "/usr/lib/libz.so.1" : "/home/ann/app");
    const std::array stack{builder.location(builder.add_mapping({.file = file}), 0, {&line, 1}),
                           builder.frame("main")};
    builder.add_sample(stack, std::array<int64_t, 1>{is_library ? 1 : 5});
  }
  const Profile profile = std::move(builder).finish();
  CHECK(stacks(profile, "own_code=t") == "main 1\nmain;checksum 5\n");
}

TEST_CASE("a normalized selection, as a profile, has each sample type scaled by its own factor") {
  ProfileBuilder builder;
  builder.profile().sample_types = {{"samples", "count"}, {"cpu", "ns"}};
  const auto add = [&](std::string_view name, int64_t samples, int64_t cpu, int64_t time) {
    builder.add_sample(std::array{builder.frame(name)}, std::array{samples, cpu}, {}, time);
  };
  add("parse", 1, 30, 1);
  add("draw", 1, 10, 2);
  add("parse", 6, 40, 3);
  const Profile profile = std::move(builder).finish();
  const Query query = query_of(profile, "t=:3ns&compare_range=t&norm=t&f=parse");
  const Profile saved = to_profile(must(select_samples(query)));
  REQUIRE(saved.chunks.size() == 1);
  CHECK(saved.chunks[0]->values[0].to_vector() == std::vector<int64_t>{3, -6});
  CHECK(saved.chunks[0]->values[1].to_vector() == std::vector<int64_t>{30, -40});
}

TEST_CASE("repeated filters all apply, up to a stated limit") {
  const Profile profile = from_stacks("main;a;b 1\nmain;a;c 2\nmain;b 4\nmain;d 8");
  CHECK(stacks(profile, "focus=^a&focus=b") == "main;a;b 1\n");
  CHECK(stacks(profile, "ignore=b&ignore=d") == "main;a;c 2\n");
  std::string many = "focus=d";
  for (int count = 1; count < 64; ++count) many += "&focus=main|" + std::to_string(count);
  CHECK(stacks(profile, many) == "main;d 8\n");
  CHECK_THAT(error_of(select_samples(query_of(profile, many + "&show_from=d"))),
             Catch::EndsWith("the limit is 64"));
}

TEST_CASE("a bad option names itself") {
  const Profile profile = from_stacks("main 1");
  CHECK_THAT(error_of(select_samples(query_of(profile, "focus=("))), Catch::StartsWith("focus: "));
  CHECK(error_of(select_samples(query_of(profile, "si=heap"))) ==
        "sample_index \"heap\" must be one of: [samples]");
}

}  // namespace profscope
