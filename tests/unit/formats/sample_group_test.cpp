#include "profile/formats/sample_group.h"

#include <array>

#include "tests/unit/formats/reading.h"

namespace profscope {

TEST_CASE("a sample takes no room for the sample types of other groups") {
  const auto bytes_per_sample = [](int group_count) {
    constexpr int64_t kRows = 10'000;
    Profile profile;
    for (int index = 0; index < group_count; ++index) {
      SampleGroup group({SampleType{fmt::format("type{}", index), "bytes"}});
      for (int64_t row = 0; row < kRows; ++row) group.add({.time = row}, std::array{row << 32});
      std::move(group).move_to(profile);
    }
    size_t bytes = 0;
    for (const auto& chunk : profile.chunks) {
      REQUIRE(std::ssize(chunk->values) == group_count);
      bytes += chunk->bytes();
    }
    return bytes / profile.sample_count();
  };
  CHECK(bytes_per_sample(1) == 8);  // two for the time, and six for the value
  CHECK(bytes_per_sample(20) == 8);
}

}  // namespace profscope
