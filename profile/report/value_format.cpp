#include "profile/report/value_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope {

ValueFormat::ValueFormat(const SampleType& type, const Options& options)
    : sample_unit_(type.unit),
      unit_(options.unit),
      decimals_(type.decimals),
      ratio_(options.divide_by > 0 ? 1 / options.divide_by : 1) {}

std::string ValueFormat::operator()(int64_t value) const {
  value = divide(value);
  if (decimals_ > 0 && value != 0) {
    const Scaled scaled = scale_value(real(value), sample_unit_, unit_);
    if (scaled.value == real(value)) return format_fixed(value, decimals_) + scaled.unit;
  }
  return format_value(real(value), sample_unit_, unit_);
}

std::string ValueFormat::change(int64_t value) const {
  const std::string text = (*this)(value);
  return value > 0 && text != "0" ? "+" + text : text;
}

void ValueFormat::settle_unit(int64_t smallest, int64_t total) {
  if (unit_ != "minimum") return;
  const double low = real(divide(smallest == 0 ? total : smallest));
  const double high = real(divide(total));
  std::string unit = natural_unit(low);
  // Two decimals are printed, so the smallest value may be as little as 0.01 of the unit.
  if (unit != natural_unit(high) && low * 100 < high) unit = natural_unit(low * 100);
  unit_ = unit.empty() ? sample_unit_ : unit;
}

double ValueFormat::convert(int64_t value, std::string_view unit) const {
  return scale_value(real(value), sample_unit_, unit).value;
}

int64_t ValueFormat::divide(int64_t value) const {
  if (ratio_ == 1 || value == 0) return value;
  constexpr double kLimit = 9.2e18;  // a tiny divisor must not overflow the conversion
  return static_cast<int64_t>(std::clamp(static_cast<double>(value) * ratio_, -kLimit, kLimit));
}

double ValueFormat::real(int64_t value) const {
  return static_cast<double>(value) / (decimals_ == 0 ? 1 : std::pow(10.0, decimals_));
}

std::string ValueFormat::natural_unit(double value) const {
  return scale_value(value, sample_unit_, "minimum").unit;
}

std::string format_label_number(int64_t number, std::string_view from, std::string_view to) {
  const auto rounded = static_cast<double>(number);
  const Scaled scaled = scale_value(rounded, from, to);
  if (number != 0 && scaled.value == rounded) return fmt::format("{}{}", number, scaled.unit);
  return format_value(rounded, from, to);
}

std::string bare_percent(int64_t value, int64_t total) {
  return std::string(trim(format_percent(value, total)));
}

}  // namespace profscope
