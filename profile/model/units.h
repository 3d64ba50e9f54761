// Units of memory, time and GCU, converted and printed as pprof does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace profscope {

struct Scaled {
  double value = 0;
  std::string unit;
};

// `to` may be "auto" or "minimum" for the largest unit that keeps the value at 1 or more. A value
// in an unknown unit is unchanged and takes the name `to`, or none for "count" and its like.
Scaled scale_value(double value, std::string_view from, std::string_view to);

// "1.50s", "12kB", "0".
std::string format_value(double value, std::string_view from, std::string_view to = "auto");

// The magnitude of value/total, padded to six characters: "  100%", " 5.20%", " 0.12%".
std::string format_percent(int64_t value, int64_t total);

// How many `to` make one `from`, if the two are the same or measure the same thing.
std::optional<double> unit_ratio(std::string_view from, std::string_view to);

// Nanoseconds from "1.5" (seconds), "250ms", "2m", "1h".
std::optional<int64_t> parse_duration(std::string_view text);

// A fixed-point value as it was written: (1500, 3) is "1.5".
std::string format_fixed(int64_t value, int decimals);

}  // namespace profscope
