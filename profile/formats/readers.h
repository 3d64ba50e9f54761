// One detector and one reader for each format. read.cpp chooses among them.
#pragma once

#include <string>
#include <string_view>

#include "profile/formats/read.h"

namespace profscope {

// `head` is the first 64 kB of the input, or all of it if that is less. If that settles nothing,
// the formats that have no signature get a longer one.
using FormatDetector = bool(std::string_view head);
using FormatReader = Result<Profile>(Input& input, const ReadOptions& options);

FormatDetector is_pprof;
FormatReader read_pprof;

FormatDetector is_legacy_cpu;  // binary: gperftools, old Go and Java
FormatReader read_legacy_cpu;
FormatDetector is_legacy_text;  // heap, growth, contention, thread and count profiles
FormatReader read_legacy_text;
FormatDetector is_jemalloc;
FormatReader read_jemalloc;
FormatDetector is_goroutine_dump;
FormatReader read_goroutine_dump;
FormatDetector is_perf_data;
FormatReader read_perf_data;
FormatDetector is_perf_script;
FormatReader read_perf_script;
FormatDetector is_folded;
FormatDetector is_mostly_stacks;  // most lines have a semicolon and a count
FormatReader read_folded;
FormatDetector is_cpuprofile;
FormatReader read_cpuprofile;
FormatDetector is_heapprofile;
FormatReader read_heapprofile;
FormatDetector is_trace_events;
FormatReader read_trace_events;
FormatDetector is_speedscope;
FormatReader read_speedscope;

FormatDetector is_jfr;
FormatReader read_jfr;
FormatDetector is_otlp;  // protobuf, and the collector's files with lengths
FormatDetector is_otlp_json;
FormatReader read_otlp;
FormatReader read_otlp_1_9;  // these two take the layout as given
FormatReader read_otlp_1_10;
FormatDetector is_pstats;
FormatReader read_pstats;
FormatDetector is_callgrind;  // also cachegrind
FormatReader read_callgrind;
FormatDetector is_massif;
FormatReader read_massif;
FormatDetector is_heaptrack;
FormatReader read_heaptrack;

FormatDetector is_ghc_hp;
FormatReader read_ghc_hp;
FormatDetector is_ghc_prof;  // text or JSON
FormatReader read_ghc_prof;
FormatDetector is_ghc_eventlog;
FormatReader read_ghc_eventlog;

FormatDetector is_regions;
FormatReader read_regions;
FormatDetector is_saved_page;
FormatReader read_saved_page;

// Whether -format accepts the name.
Status check_format_name(std::string_view name);

// Its first bytes are also those of a profile.proto.
FormatDetector is_perfetto_trace;
// The kind of file that the input is, if it is one that no reader takes. Otherwise empty.
std::string_view describe_foreign_format(std::string_view head);
// What an input of no known format looks like: "an HTML page", "an ELF executable".
std::string describe_content(std::string_view head);

}  // namespace profscope
