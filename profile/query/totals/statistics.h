// Whether two sets of runs differ by more than they vary.
#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <span>

#include "profile/model/profile.h"

namespace profscope {

struct Moments {
  size_t count = 0;
  double mean = 0;
  double variance = 0;  // of one run
  double tick = 0;      // what one sample of the profiler is worth; 0 if values are not sampled

  // Leaves out the values that are not numbers.
  static Moments of(std::span<const double> values, double tick);
};

// The difference of two means, with its confidence interval. Bounds that the runs do not give are
// infinite.
struct Estimate {
  double change = 0;
  double margin = 0;  // on either side of the change
  double percent_low = 0;
  double percent_high = 0;

  double low() const { return change - margin; }
  double high() const { return change + margin; }
  bool is_significant() const { return std::abs(change) > margin; }
};

// Student's t test, for a family of comparisons. The chance that any of its intervals misses is at
// most 5%, by Bonferroni's inequality.
class MeanTest {
 public:
  explicit MeanTest(size_t comparisons = 1);

  // Welch's form: each side has its own variance.
  Estimate compare(const BySide<Moments>& sides);
  // How many standard errors a margin is.
  double critical_value(double degrees_of_freedom);

 private:
  double tail_;
  std::map<double, double> critical_values_;
};

}  // namespace profscope
