#include "profile/formats/json/number.h"

#include <cmath>

#include "profile/formats/json/document.h"

namespace profscope::json {
namespace {

void check_magnitude(double value) {
  if (std::abs(value) >= 0x1p62 - 0x1p12) {
    throw BadDocument(fail("the value {} is too large", value));
  }
}

}  // namespace

Number::Number(int64_t whole) : whole_(whole) { check_magnitude(static_cast<double>(whole)); }

Number Number::of(double value) {
  check_magnitude(value);
  return normalized(0, value);
}

Number Number::normalized(int64_t whole, double fraction) {
  const double carry = std::floor(fraction);
  Number number(whole + static_cast<int64_t>(carry));
  number.fraction_ = fraction - carry;
  // What a tiny negative fraction leaves is rounded to 1.
  return number.fraction_ < 1 ? number : Number(number.whole_ + 1);
}

Number operator+(Number a, Number b) {
  return Number::normalized(a.whole_ + b.whole_, a.fraction_ + b.fraction_);
}

Number operator-(Number a, Number b) {
  return Number::normalized(a.whole_ - b.whole_, a.fraction_ - b.fraction_);
}

int64_t rounded(Number number, int64_t scale) {
  const auto factor = static_cast<double>(scale);
  check_magnitude(number.approximately() * factor);
  return number.whole_ * scale + std::llround(number.fraction_ * factor);
}

}  // namespace profscope::json
