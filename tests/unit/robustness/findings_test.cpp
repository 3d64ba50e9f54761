// Replays what the fuzzer starts from, and what it once broke the program with.
#include <filesystem>
#include <string>

#include "profile/base/text.h"
#include "profile/formats/read.h"
#include "profile/host/files.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/robustness/inputs.h"
#include "tests/unit/support/support.h"

namespace profscope {

TEST_CASE("every finding of the fuzzer stays mended") {
  const std::vector<std::string> paths = files_under("tests/fuzz/findings");
  REQUIRE(!paths.empty());
  for (const std::string& path : paths) {
    INFO(path);
    const FuzzTarget* target =
        find_fuzz_target(std::filesystem::path(path).parent_path().filename().string());
    REQUIRE(target != nullptr);
    must(target->run(must(read_file(path)), std::nullopt));
  }
}

TEST_CASE("the seeds of the targets that are not readers break no promise") {
  int count = 0;
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& path : files_under(fmt::format("tests/fuzz/seeds/{}", target.name))) {
      INFO(path);
      const std::string bytes = must(read_file(path));
      const std::vector<std::string_view> seeds =
          path.ends_with(".lines") ? split(bytes, '\n') : std::vector<std::string_view>{bytes};
      for (const std::string_view seed : seeds) must(target.run(seed, std::nullopt));
      ++count;
    }
  }
  CHECK(count > 20);
}

TEST_CASE("every seed of a reader is a profile that all queries take") {
  const std::vector<std::string> paths = files_under("tests/fuzz/seeds/profiles");
  REQUIRE(!paths.empty());
  for (const std::string& path : paths) {
    INFO(path);
    const Profile profile = must(read_profile(must(read_file(path))));
    CHECK(profile.sample_count() > 0);
    must(exercise_profile(profile, std::nullopt));
  }
}

}  // namespace profscope
