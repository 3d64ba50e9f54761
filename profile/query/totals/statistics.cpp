#include "profile/query/totals/statistics.h"

#define BOOST_MATH_STANDALONE
#define BOOST_MATH_NO_LONG_DOUBLE_MATH_FUNCTIONS
#ifdef __wasm__
#define BOOST_DISABLE_THREADS
#endif

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <limits>

namespace profscope {
namespace {

namespace policies = boost::math::policies;

using StudentsT = boost::math::students_t_distribution<
    double, policies::policy<policies::domain_error<policies::ignore_error>,
                             policies::pole_error<policies::ignore_error>,
                             policies::overflow_error<policies::ignore_error>,
                             policies::evaluation_error<policies::ignore_error>,
                             policies::rounding_error<policies::ignore_error>,
                             policies::promote_double<false>>>;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// The variance of a side's mean. A lone run is taken to vary like the other side's runs, and at
// least as its samples would by chance.
double variance_of_mean(const Moments& side, const Moments& other) {
  if (side.count == 1) return std::max(other.variance, side.tick * std::abs(side.mean));
  return side.variance / static_cast<double>(side.count);
}

// By Welch and Satterthwaite.
double degrees_of_freedom(const BySide<Moments>& sides, const BySide<double>& variances) {
  const auto after = static_cast<double>(sides.after.count - 1);
  const auto before = static_cast<double>(sides.before.count - 1);
  const double sum = variances.after + variances.before;
  if (after == 0 || before == 0 || sum == 0) return after + before;
  const double share = variances.after / sum;
  return 1 / (share * share / after + (1 - share) * (1 - share) / before);
}

}  // namespace

// Runs that each caught one sample agree only because samples are whole. So the deviation is at
// least half a sample, and at least what doubles lose.
Moments Moments::of(std::span<const double> values, double tick) {
  Moments moments{.tick = tick};
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double distance = value - moments.mean;
    moments.mean += distance / static_cast<double>(++moments.count);
    squares += distance * (value - moments.mean);
  }
  const double least = std::max(tick / 2, std::abs(moments.mean) * 1e-12);
  moments.variance = std::max(
      least * least, moments.count > 1 ? squares / static_cast<double>(moments.count - 1) : 0);
  return moments;
}

MeanTest::MeanTest(size_t comparisons)
    : tail_(0.05 / 2 / static_cast<double>(std::max<size_t>(comparisons, 1))) {}

double MeanTest::critical_value(double degrees_of_freedom) {
  // Rounded down to eighths, so that thousands of functions share a few quantiles.
  const double rounded = std::floor(degrees_of_freedom * 8 + 1e-6) / 8;
  const auto [entry, is_new] = critical_values_.try_emplace(rounded);
  if (is_new) entry->second = quantile(complement(StudentsT(rounded), tail_));
  return entry->second;
}

Estimate MeanTest::compare(const BySide<Moments>& sides) {
  const double after = sides.after.mean;
  const double before = sides.before.mean;
  Estimate estimate{after - before, kUnbounded, -kUnbounded, kUnbounded};
  const auto [fewer, more] = std::minmax(sides.after.count, sides.before.count);
  if (fewer == 0 || more == 1) return estimate;

  const BySide<double> variances{variance_of_mean(sides.after, sides.before),
                                 variance_of_mean(sides.before, sides.after)};
  const double t = critical_value(degrees_of_freedom(sides, variances));
  estimate.margin = t * std::sqrt(variances.after + variances.before);

  // Fieller's interval: the ratios r for which the same test cannot tell `after` from r * `before`.
  const double lead = before * before - t * t * variances.before;
  if (before <= 0 || lead <= 0) return estimate;
  const double spread = t * std::sqrt(after * after * variances.before + lead * variances.after);
  estimate.percent_low = 100 * ((after * before - spread) / lead - 1);
  estimate.percent_high = 100 * ((after * before + spread) / lead - 1);
  if (after >= 0) estimate.percent_low = std::max(estimate.percent_low, -100.0);
  return estimate;
}

}  // namespace profscope
