// Replays what the fuzzer starts from, and what it once broke the program with.
#include <filesystem>
#include <string>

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
