#include "tests/fuzz/targets.h"

#include "profile/formats/checks.h"
#include "profile/formats/readers.h"
#include "profile/page/codec.h"
#include "profile/query/code_excerpts.h"
#include "profile/query/code_provider.h"

namespace profscope {
namespace {

// Small, so that a short input reaches them.
constexpr Limits kFuzzLimits{
    .max_input_size = 1 << 20, .max_stack_depth = 1000, .max_string_length = 1 << 16};

Status fuzz_any_format(std::string_view bytes, std::optional<size_t> choice) {
  const Result<Profile> profile = read_profile(bytes, {.limits = kFuzzLimits});
  if (profile) return exercise_profile(*profile, choice);
  return profile.error().message.empty() ? Status(Error{"a refusal gives no reason"}) : Status();
}

// Keeps the fuzzer from wandering off into other formats.
template <FormatDetector* kDetect>
Status fuzz_format(std::string_view bytes, std::optional<size_t> choice) {
  return kDetect(bytes) ? fuzz_any_format(bytes, choice) : Status();
}

// Without the gzip and base64 around them, which no mutation would survive.
Status fuzz_page_data(std::string_view bytes, std::optional<size_t> choice) {
  if (const auto code = open_excerpts(bytes)) (*code)->source("main.c", "");
  const Result<Profile> profile = decode_profile(bytes);
  return profile && check_profile(*profile, kFuzzLimits) ? exercise_profile(*profile, choice)
                                                         : Status();
}

constexpr FuzzTarget kFuzzTargets[] = {
    {"pprof", fuzz_format<is_pprof>},
    {"gperftools", fuzz_format<is_legacy_cpu>},
    {"legacy_text", fuzz_format<is_legacy_text>},
    {"jemalloc", fuzz_format<is_jemalloc>},
    {"goroutines", fuzz_format<is_goroutine_dump>},
    {"perf_script", fuzz_format<is_perf_script>},
    {"folded", fuzz_format<is_folded>},
    {"cpuprofile", fuzz_format<is_cpuprofile>},
    {"speedscope", fuzz_format<is_speedscope>},
    {"ghc_hp", fuzz_format<is_ghc_hp>},
    {"ghc_prof", fuzz_format<is_ghc_prof>},
    {"ghc_eventlog", fuzz_format<is_ghc_eventlog>},
    {"regions", fuzz_format<is_regions>},
    {"page_data", fuzz_page_data},
    {"any_format", fuzz_any_format},  // also compression, UTF-16, detection and a page's HTML
    {"object", fuzz_object},
    {"text", fuzz_text},
    {"request", fuzz_request},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kFuzzTargets; }

const FuzzTarget* find_fuzz_target(std::string_view name) {
  for (const FuzzTarget& target : kFuzzTargets) {
    if (target.name == name) return &target;
  }
  return nullptr;
}

}  // namespace profscope
