// The text file beside a run's profile, which says how much work the run did.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "profile/base/result.h"

namespace profscope {

// With several benchmarks, an operation is one iteration of each.
struct BenchmarkOutput {
  size_t benchmarks = 0;   // 0 if the file is just a number
  double iterations = 0;   // of the first benchmark, over all its lines
  double nanoseconds = 0;  // ns/op; 0 if it is not given
  double bytes = 0;        // B/op, likewise
};

// From what `go test -bench` printed, or a count alone. Nothing for any other text.
Result<std::optional<BenchmarkOutput>> parse_benchmark_output(std::string_view text);

}  // namespace profscope
