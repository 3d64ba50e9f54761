// Sample values as people read them: by unit, -unit, -divide_by and fixed point.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/model/profile.h"
#include "profile/query/options/options.h"

namespace profscope {

class ValueFormat {
 public:
  ValueFormat(const SampleType& type, const Options& options);

  // "1.50s", "12kB", "0". A fixed-point value that needs no conversion shows as it was written.
  std::string operator()(int64_t value) const;
  // With a plus sign on a positive value.
  std::string change(int64_t value) const;

  // Under -unit=minimum each value picks its own unit, until this picks one for a whole report.
  // `smallest` is the least magnitude above 0 to be shown, or 0 if there is none.
  void settle_unit(int64_t smallest, int64_t total);

  const std::string& unit() const { return unit_; }
  // The value in `unit`, without -divide_by.
  double convert(int64_t value, std::string_view unit) const;

 private:
  int64_t divide(int64_t value) const;
  double real(int64_t value) const;
  std::string natural_unit(double value) const;

  std::string sample_unit_;
  std::string unit_;
  int decimals_;
  double ratio_;
};

// A numeric label in the unit `to`. Where that takes no conversion, every digit is exact.
std::string format_label_number(int64_t number, std::string_view from, std::string_view to);

// format_percent without its padding.
std::string bare_percent(int64_t value, int64_t total);

}  // namespace profscope
