#pragma once

#include <compare>
#include <cstdint>

namespace profscope::json {

// Exact both for a fraction and for nanoseconds since the epoch, which a double is not. Whatever
// would make a number as large as 2^62 throws BadDocument, so two can always be added.
class Number {
 public:
  Number(int64_t whole = 0);
  static Number of(double value);

  bool is_whole() const { return fraction_ == 0; }
  double approximately() const { return static_cast<double>(whole_) + fraction_; }

  friend Number operator+(Number a, Number b);
  friend Number operator-(Number a, Number b);
  friend int64_t rounded(Number number, int64_t scale);
  auto operator<=>(const Number&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  // `fraction` may be negative, or over 1.
  static Number normalized(int64_t whole, double fraction);

  int64_t whole_;
  double fraction_ = 0;  // from 0 to below 1
};

// The integer nearest to `number` times `scale`.
int64_t rounded(Number number, int64_t scale = 1);

}  // namespace profscope::json
