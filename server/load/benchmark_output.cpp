#include "server/load/benchmark_output.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

// The sums of one benchmark's lines, of which -count makes several.
struct BenchmarkSums {
  double iterations = 0;
  double nanoseconds = 0;
  double bytes = 0;

  // "2000  523456 ns/op  48 B/op". Other fields add nothing.
  void add(std::span<const std::string_view> fields) {
    if (fields.size() < 3 || std::ranges::find(fields, "ns/op") == fields.end()) return;
    const auto count = static_cast<double>(parse_uint(fields[0]).value_or(0));
    iterations += count;
    for (size_t at = 1; at + 1 < fields.size(); at += 2) {
      const double value = std::max(0.0, parse_double(fields[at]).value_or(0));
      if (fields[at + 1] == "ns/op") nanoseconds += count * value;
      if (fields[at + 1] == "B/op") bytes += count * value;
    }
  }
};

}  // namespace

Result<std::optional<BenchmarkOutput>> parse_benchmark_output(std::string_view text) {
  if (contains(text, std::string_view("\0", 1))) return fail("it is not UTF-8 text");
  consume_prefix(text, "\xEF\xBB\xBF");
  if (const std::optional<double> count = parse_double(trim(text))) {
    if (*count < 1) return fail("{} is not a count of operations", trim(text));
    return std::optional(BenchmarkOutput{.iterations = *count});
  }
  std::map<std::string_view, BenchmarkSums> benchmarks;
  std::string_view name;  // what a benchmark prints may part its name from its result
  for (const std::string_view line : split(text, contains(text, "\n") ? '\n' : '\r')) {
    const std::vector<std::string_view> fields = split_fields(line);
    if (fields.empty()) continue;
    if (fields[0] == "FAIL" || line.starts_with("--- FAIL")) return fail("the benchmark failed");
    const bool has_name = fields[0].starts_with("Benchmark");
    if (has_name) name = fields[0];
    if (!name.empty()) benchmarks[name].add(std::span(fields).subspan(has_name ? 1 : 0));
  }
  std::erase_if(benchmarks, [](const auto& entry) { return entry.second.iterations == 0; });
  if (benchmarks.empty()) {
    if (!name.empty()) return fail("{} has no result", quote(name));
    return std::optional<BenchmarkOutput>();
  }
  BenchmarkOutput output{benchmarks.size(), benchmarks.begin()->second.iterations};
  for (const auto& [_, sums] : benchmarks) {
    if (sums.iterations != output.iterations) {
      return fail(
          "its {} benchmarks ran different numbers of iterations, so the profile has no one "
          "operation; profile one at a time, or give -benchtime a count such as 1000x",
          benchmarks.size());
    }
    output.nanoseconds += sums.nanoseconds / sums.iterations;
    output.bytes += sums.bytes / sums.iterations;
  }
  return std::optional(output);
}

}  // namespace profscope
