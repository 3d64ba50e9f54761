#include "tests/fuzz/targets.h"

#include "profile/formats/readers.h"

namespace profscope {
namespace {

// Keeps the fuzzer from wandering off into other formats.
template <FormatDetector* kDetect, FuzzFunction* kRun = fuzz_any_format>
Status fuzz_format(std::string_view bytes, std::optional<size_t> choice) {
  return kDetect(bytes) ? kRun(bytes, choice) : Status();
}

constexpr FuzzTarget kFuzzTargets[] = {
    {"pprof", fuzz_format<is_pprof>},
    {"gperftools", fuzz_format<is_legacy_cpu>},
    {"legacy_text", fuzz_format<is_legacy_text>},
    {"jemalloc", fuzz_format<is_jemalloc>},
    {"goroutines", fuzz_format<is_goroutine_dump>},
    {"perf_data", fuzz_format<is_perf_data>},
    {"perf_script", fuzz_format<is_perf_script>},
    {"folded", fuzz_format<is_folded>},
    {"cpuprofile", fuzz_format<is_cpuprofile>},
    {"heapprofile", fuzz_format<is_heapprofile>},
    {"trace_event", fuzz_format<is_trace_events>},
    {"source_map", fuzz_source_map},
    {"speedscope", fuzz_format<is_speedscope>},
    {"jfr", fuzz_format<is_jfr>},
    {"otlp", fuzz_format<is_otlp>},
    {"otlp_json", fuzz_format<is_otlp_json>},
    {"pstats", fuzz_format<is_pstats>},
    {"callgrind", fuzz_format<is_callgrind>},
    {"massif", fuzz_format<is_massif>},
    {"heaptrack", fuzz_format<is_heaptrack>},
    {"ghc_hp", fuzz_format<is_ghc_hp, fuzz_ghc_stream>},
    {"ghc_prof", fuzz_format<is_ghc_prof>},
    {"ghc_eventlog", fuzz_format<is_ghc_eventlog, fuzz_ghc_stream>},
    {"regions", fuzz_format<is_regions>},
    {"page_data", fuzz_page_data},
    {"any_format", fuzz_any_format},  // also compression, UTF-16, detection and a page's HTML
    {"object", fuzz_object},
    {"go_table", fuzz_go_table},
    {"tool_output", fuzz_tool_output},
    {"text", fuzz_text},
    {"commands", fuzz_commands},
    {"settings", fuzz_settings},
    {"http", fuzz_http},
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
