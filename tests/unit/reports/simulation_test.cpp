// How often the statistics are right, on runs whose truth is known. `-s` prints the rates.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "profile/model/builder.h"
#include "profile/query/totals/trend.h"
#include "profile/query/totals/verdict.h"
#include "tests/unit/reports/trials.h"

namespace profscope {
namespace {

constexpr size_t kFunctions = 150;
constexpr double kSamplesPerRun = 20'000;
constexpr double kSpeedDeviation = 0.05;
constexpr int kRepeats = 400;
constexpr double kSuspectShare = 0.03;

struct Conditions {
  Side side = Side::kAfter;
  double overall = 1;
  double suspect = 1;  // what the cost of the function "suspect" is multiplied by
};

// The other functions share the time by Zipf's law, as those of real programs roughly do.
class Simulation {
 public:
  explicit Simulation(uint64_t seed) : random_(seed) {
    double harmonic = 0;
    for (size_t rank = 1; rank < kFunctions; ++rank) harmonic += 1 / static_cast<double>(rank);
    for (size_t rank = 1; rank < kFunctions; ++rank) {
      shares_.push_back((1 - kSuspectShare) / harmonic / static_cast<double>(rank));
    }
  }

  Profile record(const std::vector<Conditions>& runs) {
    ProfileBuilder builder;
    builder.profile().sample_types = {{"samples", "count"}};
    std::vector<StackId> stacks;
    for (size_t at = 0; at < kFunctions; ++at) {
      stacks.push_back(
          builder.stack(std::array{builder.frame(at == 0 ? "suspect" : fmt::format("f{}", at))}));
    }
    for (const Conditions& conditions : runs) {
      const RunId run = builder.profile().runs.add({"run", conditions.side, true});
      const double speed = std::normal_distribution(1.0, kSpeedDeviation)(random_);
      for (size_t at = 0; at < kFunctions; ++at) {
        const double share = shares_[at] * conditions.overall * (at == 0 ? conditions.suspect : 1);
        const int64_t count =
            std::poisson_distribution<int64_t>(kSamplesPerRun * share * speed)(random_);
        builder.add_sample({.stack = stacks[at], .run = run}, {&count, 1});
      }
    }
    return std::move(builder).finish();
  }

 private:
  std::mt19937_64 random_;
  std::vector<double> shares_{kSuspectShare};
};

struct Rates {
  double failed = 0;
  double any_marked = 0;
  double suspect_marked = 0;
  double covered = 0;  // the total's interval holds the true change
};

Rates compare_often(uint64_t seed, Conditions after) {
  Simulation simulation(seed);
  std::vector<Conditions> runs(10, {.side = Side::kBefore});
  runs.resize(20, after);
  const double truth = 100 * (after.overall * (1 + kSuspectShare * (after.suspect - 1)) - 1);
  Rates rates;
  const auto count = [](double& rate, bool happened) { rate += happened ? 1.0 / kRepeats : 0; };
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const Profile profile = simulation.record(runs);
    const Query query = query_of(profile, "max_increase=5");
    const Selection selection = must(select_samples(query));
    const Shared<Comparison> comparison = must(compare_nodes(query, selection));
    const std::vector<ComparisonRow>& rows = comparison->rows;
    const Estimate& total = comparison->runs->estimate;
    count(rates.failed,
          must(judge_growth(query, selection, *comparison))->kind == Verdict::Kind::kFail);
    count(rates.any_marked, std::ranges::any_of(rows, [](auto& row) { return !row.is_noise; }));
    count(rates.suspect_marked,
          !std::ranges::find(rows, "suspect", &ComparisonRow::label)->is_noise);
    count(rates.covered, total.percent_low <= truth && truth <= total.percent_high);
  }
  return rates;
}

TEST_CASE("simulated: identical code rarely fails the gate or has a function marked") {
  const Rates rates = compare_often(1, {});
  CHECK(rates.failed <= 0.05);
  CHECK(rates.any_marked <= 0.06);
  CHECK(rates.any_marked >= 0.01);
  CHECK(rates.covered == Approx(0.95).margin(0.03));
}

TEST_CASE("simulated: 15% more overall fails the gate") {
  const Rates rates = compare_often(2, {.overall = 1.15});
  CHECK(rates.failed >= 0.95);
  CHECK(rates.covered == Approx(0.95).margin(0.03));
}

TEST_CASE("simulated: 30% more in a function with 3% of the time is named") {
  CHECK(compare_often(3, {.suspect = 1.3}).suspect_marked >= 0.9);
}

Shared<Trend> trend_of(const Profile& history) {
  const Query query = query_of(history);
  return must(find_trend(query, must(select_samples(query))));
}

constexpr size_t kHistory = 30;
constexpr int kHistories = 200;

TEST_CASE("simulated: a step of 30% in that function is placed within one run") {
  Simulation simulation(4);
  double placed = 0;
  for (size_t repeat = 0; repeat < kHistories; ++repeat) {
    const size_t run = 2 + repeat % (kHistory - 3);  // anywhere with two runs on each side
    std::vector<Conditions> runs(run);
    runs.resize(kHistory, {.suspect = 1.3});
    const auto is_right = [&](const Step& step) {
      return step.label == "suspect" && step.run + 1 >= run && step.run <= run + 1;
    };
    placed += std::ranges::any_of(trend_of(simulation.record(runs))->steps, is_right) ? 1 : 0;
  }
  CHECK(placed / kHistories >= 0.9);
}

TEST_CASE("simulated: a flat history rarely has a step") {
  Simulation simulation(5);
  double stepped = 0;
  for (int repeat = 0; repeat < kHistories; ++repeat) {
    const Shared<Trend> trend = trend_of(simulation.record(std::vector<Conditions>(kHistory)));
    stepped += trend->steps.empty() && trend->total_steps.empty() ? 0 : 1;
  }
  CHECK(stepped / kHistories <= 0.1);
}

}  // namespace
}  // namespace profscope
