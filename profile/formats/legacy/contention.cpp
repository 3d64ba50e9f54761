// Native contention profiles, Go's mutex and block profiles, and Java's contention and heap
// profiles. All have settings, then an amount and a count for each stack:
//   --- contentionz 1 ---
//   sampling period = 100
//   19490304 27 @ 0xbccc97 0xc61202
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/heap_sampling.h"
#include "profile/formats/legacy/java_symbols.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

constexpr std::string_view kJavaHeapHeading = "--- heapz 1 ---";

struct LegacySetting {
  std::string_view name;
  std::string_view value;

  Result<int64_t> number() const {
    const std::optional<int64_t> parsed = parse_int(value);
    if (!parsed) return unexpected_line("a whole number", value);
    return *parsed;
  }
};

std::optional<LegacySetting> parse_legacy_setting(std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  return LegacySetting{trim(line.substr(0, equals)), trim(line.substr(equals + 1))};
}

Status apply_legacy_setting(const LegacySetting& setting, Profile& header) {
  if (setting.name == "sampling period") {
    TRY_ASSIGN(header.period, setting.number());
    header.period_type = {"contentions", "count"};
  } else if (setting.name == "ms since reset") {
    TRY_ASSIGN(const int64_t milliseconds, setting.number());
    TRY_ASSIGN(header.duration_nanos, multiply_values(milliseconds, 1'000'000));
  } else if (setting.name == "resolution") {
    header.sample_types.back().unit = setting.value;
  } else if (setting.name != "discarded samples" && setting.name != "format") {
    return fail("unknown setting {}", quote(setting.name));
  }
  return {};
}

// The values are the count and then the amount, as they were sampled.
Result<AddressSample> parse_amount_sample(std::string_view line, const Limits& limits) {
  Scanner scan(line);
  int64_t amount = 0;
  int64_t count = 0;
  if (!scan.number(amount) || !scan.number(count) || !scan.literal("@")) {
    return unexpected_line("a sample like \"768 1 @ 0x4005b1\"", line);
  }
  TRY_ASSIGN(Addresses stack, parse_addresses(scan.rest(), limits));
  return AddressSample{std::move(stack), {count, amount}};
}

Status unsample_contention(AddressSample& sample, int64_t period, int64_t cycles_per_second) {
  if (period <= 0) return {};
  TRY_ASSIGN(sample.values[0], multiply_values(sample.values[0], period));
  if (cycles_per_second <= 0) return {};
  const double cycles = static_cast<double>(sample.values[1]) * static_cast<double>(period);
  const double cycles_per_nanosecond = static_cast<double>(cycles_per_second) / 1e9;
  TRY_ASSIGN(sample.values[1], truncate_value(cycles / cycles_per_nanosecond));
  return {};
}

Status unsample_java_contention(AddressSample& sample, int64_t period) {
  for (int64_t& value : sample.values) {
    TRY_ASSIGN(value, multiply_values(value, period == 0 ? 1 : period));
  }
  return {};
}

Status unsample_java_heap(AddressSample& sample, ProfileBuilder& builder) {
  constexpr int64_t kPeriod = int64_t{512} << 10;  // the agent's, which its files do not state
  const Allocations sampled{sample.values[0], sample.values[1]};
  if (sampled.count == 0) return fail("{} bytes in 0 objects", sampled.bytes);
  TRY_ASSIGN(const Allocations all, unsample(sampled, kPeriod));
  sample.values = {all.count, all.bytes};
  sample.labels = builder.labels(std::array{builder.number_label("bytes", sampled.mean_size())});
  return {};
}

void describe_contention(Profile& header) {
  header.sample_types = {{"contentions", "count"}, {"delay", "nanoseconds"}};
  drop_unlock_frames(header);
}

}  // namespace

bool is_legacy_contention(std::string_view head) {
  return head.starts_with("--- contentionz ") || head.starts_with("--- mutex:") ||
         head.starts_with("--- contention:");
}

Result<Profile> read_legacy_contention(Input& input, const ReadOptions& options) {
  AddressProfile profile;
  Profile& header = profile.header();
  int64_t cycles_per_second = 0;
  const auto read_heading = [&](std::string_view) {
    describe_contention(header);
    header.period_type = header.sample_types.front();
    header.period = 1;
    return Status();
  };
  const auto read_line = [&](std::string_view line) -> Status {
    if (const auto setting = parse_legacy_setting(line); setting && profile.samples.empty()) {
      if (setting->name != "cycles/second") return apply_legacy_setting(*setting, header);
      TRY_ASSIGN(cycles_per_second, setting->number());
      return {};
    }
    TRY_ASSIGN(AddressSample sample, parse_amount_sample(line, options.limits));
    TRY(unsample_contention(sample, header.period, cycles_per_second));
    step_back_into_calls(sample.stack);
    profile.samples.push_back(std::move(sample));
    return {};
  };
  const TextProfileGrammar grammar = with_go_comments({read_heading, read_line}, profile, options);
  TRY_ASSIGN(const MemoryMap map, read_text_profile(input, options.limits, header, grammar));
  return std::move(profile).finish(map);
}

bool is_legacy_java(std::string_view head) {
  if (head.starts_with(kJavaHeapHeading)) return true;
  if (!take_line(head).starts_with("--- contentionz 1 ---")) return false;
  while (const auto setting = parse_legacy_setting(take_content_line(head))) {
    if (setting->name == "format" || setting->name == "resolution") return true;
  }
  return false;
}

Result<Profile> read_legacy_java(Input& input, const ReadOptions& options) {
  AddressProfile profile;
  Profile& header = profile.header();
  JavaSymbols symbols;
  bool is_heap = false;
  const auto read_heading = [&](std::string_view line) {
    is_heap = line.starts_with(kJavaHeapHeading);
    if (is_heap) {
      header.sample_types = heap_sample_types(false);
      drop_allocator_frames(header);
    } else {
      describe_contention(header);
    }
    return Status();
  };
  const auto read_line = [&](std::string_view line) -> Status {
    if (line.starts_with("0x") || line.starts_with("---")) {
      symbols.add_line(line);
      return {};
    }
    if (const auto setting = parse_legacy_setting(line); setting && profile.samples.empty()) {
      return apply_legacy_setting(*setting, header);
    }
    TRY_ASSIGN(AddressSample sample, parse_amount_sample(line, options.limits));
    TRY(is_heap ? unsample_java_heap(sample, profile.builder)
                : unsample_java_contention(sample, header.period));
    profile.samples.push_back(std::move(sample));
    return {};
  };
  const auto never = [](std::string_view) { return false; };
  TRY(read_text_profile(input, options.limits, header, {read_heading, read_line, never}));
  return symbols.symbolize(std::move(profile));
}

}  // namespace profscope
