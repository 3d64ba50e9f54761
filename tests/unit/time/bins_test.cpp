#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "profile/api/views.h"
#include "profile/model/builder.h"
#include "tests/unit/time/times.h"

namespace profscope {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

// Out of order, in several chunks, with many samples on the very edge of a cell and some untimed.
Profile random_timed_profile(std::mt19937_64& random) {
  ProfileBuilder builder;
  builder.add_sample_type({"cpu", "nanoseconds"});
  for (int sample = 0; sample < 600; ++sample) {
    std::vector<LocationId> stack(1 + random() % 4);
    for (LocationId& frame : stack) frame = builder.frame(std::string(1, "abcde"[random() % 5]));
    const auto value = static_cast<int64_t>(1 + random() % 1000);
    const Label thread = builder.number_label("tid", static_cast<int64_t>(random() % 3));
    const auto time = static_cast<int64_t>(random() % 350 * 10 * kMillisecond + random() % 2);
    builder.add_sample(stack, {&value, 1}, builder.labels({&thread, 1}),
                       random() % 50 == 0 ? kNoTime : time);
    if (sample % 200 == 0) builder.snapshot();
  }
  return std::move(builder).finish();
}

void add_stacks(std::map<std::string, int64_t>& sums, const std::string& folded) {
  std::istringstream lines(folded);
  for (std::string stack, value; lines >> stack >> value;) sums[stack] += std::stoll(value);
}

int64_t sum_of(const std::vector<int64_t>& values) {
  return std::accumulate(values.begin(), values.end(), int64_t{0});
}

int64_t filtered_total(const Profile& profile, const std::string& options) {
  return reply(profile, "totals", options)["filtered_total"];
}

}  // namespace

TEST_CASE("adjoining time ranges add up to the whole") {
  std::mt19937_64 random(GENERATE(range(0U, 8U)));
  const Profile profile = random_timed_profile(random);
  const std::string filter = GENERATE("", "focus=a&hide=b&tagignore=tid=1");
  std::vector<uint64_t> cuts(1 + random() % 6);
  for (uint64_t& cut : cuts) cut = random() % 400 * 10;
  std::sort(cuts.begin(), cuts.end());

  std::map<std::string, int64_t> pieces;
  std::string start;
  for (size_t piece = 0; piece <= cuts.size(); ++piece) {
    const std::string end = piece < cuts.size() ? fmt::format("{}ms", cuts[piece]) : "";
    add_stacks(pieces, stacks(profile, fmt::format("t={}:{}&{}", start, end, filter)));
    start = end;
  }
  std::map<std::string, int64_t> whole;
  add_stacks(whole, stacks(profile, filter));
  CHECK(whole.size() > 10);
  CHECK(pieces == whole);
}

TEST_CASE("cells and bars add up to the total, and each holds what its range selects") {
  std::mt19937_64 random(GENERATE(range(0U, 8U)));
  const Profile profile = random_timed_profile(random);
  const std::string filter = GENERATE("", "focus=a&tagignore=tid=1");
  const std::string name = GENERATE("heatmap", "activity");
  const nlohmann::json bins = reply(profile, name, "t=1:2&" + filter);
  const std::vector<int64_t> values = bins["values"];
  CHECK(sum_of(values) + bins["untimed"].get<int64_t>() == filtered_total(profile, filter));

  const size_t first = random() % values.size();
  const size_t end = first + 1 + random() % (values.size() - first);
  const size_t step = bins["step"];
  CHECK(sum_of({values.begin() + first, values.begin() + end}) ==
        filtered_total(profile, fmt::format("t={}ns:{}ns&{}", first * step, end * step, filter)));
}

TEST_CASE("a heatmap has a column for each second") {
  const Profile profile = timed("a 1 @0\na 2 @499999999\na 4 @500000000\na 8 @2000000000");
  CHECK(reply(profile, "heatmap", "rows=2")["values"].dump() == "[3,4,0,0,8,0]");
  CHECK(reply(profile, "heatmap", "rows=1&column=2s")["values"].dump() == "[7,8]");
  CHECK(reply(timed("a 1 @9000000000000000000"), "heatmap")["values"].size() <= 3600 * 50);
}

TEST_CASE("the bins of a comparison keep its sides apart") {
  const Profile profile = timed("a -5 pprof::base=true @0\na 7 @1\na 1 @1000000000");
  const nlohmann::json heatmap = reply(profile, "heatmap", "rows=1");
  CHECK(heatmap["values"].dump() == "[7,1]");
  CHECK(heatmap["before_values"].dump() == "[5,0]");
}

TEST_CASE("the time views say when a profile has no times") {
  const Profile profile = from_stacks("a 1");
  CHECK_THAT(
      error_of(answer_view(GENERATE("activity", "heatmap", "timeline"), query_of(profile), {})),
      Catch::Contains("this profile has no times"));
}

}  // namespace profscope
