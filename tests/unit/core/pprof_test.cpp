// Reading, writing and merging profile.proto.
#include <fmt/core.h>

#include <cstdint>
#include <initializer_list>
#include <protozero/pbf_writer.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/formats/read.h"
#include "profile/host/native.h"
#include "profile/model/merge.h"
#include "profile/model/subtract.h"
#include "tests/unit/support/support.h"

namespace profscope {
namespace {

std::string numbers(std::initializer_list<std::pair<uint32_t, uint64_t>> fields) {
  std::string message;
  for (const auto& [tag, number] : fields) protozero::pbf_writer(message).add_uint64(tag, number);
  return message;
}

std::string field(uint32_t tag, const std::string& bytes) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(tag, bytes);
  return message;
}

std::string location(uint64_t id, uint64_t function) {
  return field(4, numbers({{1, id}}) + field(4, numbers({{1, function}})));
}

// The type samples/count, and the functions 7, main, and 9, leaf.
std::string preamble() {
  std::string bytes = field(1, numbers({{1, 1}, {2, 2}}));
  for (const char* text : {"", "samples", "count", "main", "leaf"}) bytes += field(6, text);
  return bytes + field(5, numbers({{1, 7}, {2, 3}})) + field(5, numbers({{1, 9}, {2, 4}}));
}

Profile random_profile(std::mt19937& random, int samples, unsigned functions) {
  std::string text;
  for (int sample = 0; sample < samples; ++sample) {
    text += "main";
    for (auto depth = random() % 12; depth > 0; --depth) {
      text += fmt::format("{}f{}@a.c:{}", random() % 5 == 0 ? '+' : ';', random() % functions,
                          random() % 3);
    }
    text += fmt::format(" {} user=u{} size={}\n", 1 + random() % 99, random() % 3, random() % 3);
  }
  return from_stacks(text);
}

Profile merged(std::initializer_list<Profile> profiles) {
  ProfileMerger merger;
  for (const Profile& profile : profiles) must(merger.add(profile));
  return std::move(merger).finish();
}

}  // namespace

TEST_CASE("fields may come in any order, unpacked, with sparse IDs") {
  constexpr uint64_t kHuge = uint64_t{1} << 60;
  const std::string sample = field(2, numbers({{2, 5}, {1, kHuge}, {1, 300}}));
  const std::string bytes = sample + location(300, 7) + preamble() + location(kHuge, 9) + sample;
  CHECK(stacks(must(read_profile(bytes))) == "main;leaf 10\n");
}

TEST_CASE("a location keeps all 64 bits of its numbers") {
  const uint64_t number = GENERATE(as<uint64_t>(), UINT32_MAX - 1, UINT32_MAX, UINT64_MAX);
  const std::string line = field(4, numbers({{1, 7}, {2, number}, {3, 5}}));
  const std::string wide = field(4, numbers({{1, 1}, {3, number}, {5, 1}}) + line);
  const Profile profile = must(read_profile(preamble() + wide + location(2, 9)));
  CHECK(profile.locations[LocationId{0}].address == number);
  CHECK(profile.locations[LocationId{0}].is_folded);
  CHECK(profile.lines[0] == Line{FunctionId{0}, static_cast<int64_t>(number), 5});
  CHECK(profile.lines_of(LocationId{1}).front() == Line{FunctionId{1}, 0, 0});
}

TEST_CASE("a dangling ID is an error that names it") {
  CHECK(error_of(read_profile(preamble() + location(1, 8))) ==
        "corrupt profile: location 1 refers to function 8, which is not there");
  CHECK(error_of(read_profile(preamble() + location(1, 7) + field(2, numbers({{1, 2}, {2, 1}})))) ==
        "corrupt profile: sample 1 refers to location 2, which is not there");
  CHECK(error_of(read_profile(preamble() + field(5, numbers({{1, 1}, {2, 50}})))) ==
        "corrupt profile: a function refers to string 50, but there are only 5");
}

TEST_CASE("a written profile reads back the same, across many batches") {
  std::mt19937 random(1);
  const Profile profile = random_profile(random, 12'000, 8'000);
  const std::string bytes = encode_pprof(profile);
  REQUIRE(bytes.size() > 800'000);
  const Profile again = must(read_profile(gzip(bytes, 1), {.executor = &thread_pool()}));
  const char* options = "g=lines&tagroot=user&tagleaf=size";
  CHECK((stacks(again, options) == stacks(profile, options)));
}

TEST_CASE("an explicit zero and a large number survive as labels") {
  const Profile profile = must(read_profile(fixture("cases/numeric-labels.pb.gz")));
  const Profile again = must(read_profile(encode_pprof(profile)));
  CHECK_THAT(view(again, "totals", "tf=thread=0"), Catch::Contains("\"filtered_total\":10000000,"));
  CHECK_THAT(view(again, "labels", "key=id"), Catch::Contains("789\"") && Catch::Contains("790\""));
}

TEST_CASE("merging adds equal samples up") {
  const Profile sum = merged({from_stacks("a;b 1\na 2 k=v"), from_stacks("c 4\na;b 8\na 16")});
  CHECK(stacks(sum) == "a 18\na;b 9\nc 4\n");
  CHECK(sum.sample_count() == 4);
}

TEST_CASE("merging is associative") {
  std::mt19937 random(GENERATE(range(0U, 5U)));
  const Profile a = random_profile(random, 40, 3);
  const Profile b = random_profile(random, 40, 3);
  const Profile c = random_profile(random, 40, 3);
  CHECK((encode_pprof(merged({merged({a, b}), c})) == encode_pprof(merged({a, merged({b, c})}))));
}

TEST_CASE("a base cancels equal samples, unless the sides are kept") {
  const Profile now = from_stacks("a 5\nb 2");
  const Profile base = from_stacks("a 5\nb 9");
  CHECK(must(subtract(now, base)).sample_count() == 1);
  CHECK(stacks(must(pair_up(now, base))) == "a 0\nb -7\n");
  Profile scaled = now;
  must(normalize_samples(scaled, base));
  CHECK(stacks(must(subtract(scaled, base))) == "a 5\nb -5\n");
}

TEST_CASE("a merge that overflows is refused") {
  const Profile big = from_stacks("a 5000000000000000000");
  ProfileMerger merger;
  must(merger.add(big));
  CHECK(error_of(merger.add(big)) == "the merged values add up to more than 64 bits can hold");
}

}  // namespace profscope
