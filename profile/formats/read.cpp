#include "profile/formats/read.h"

#include <algorithm>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/readers.h"

namespace profscope {
namespace {

// How much it says that a format's detector accepts the input, the weakest first.
enum class Match {
  kNone,
  kShape,       // lines end in numbers, as those of many other files do
  kLandmark,    // a line or a key somewhere is the format's own
  kThroughout,  // most lines are
  kSignature,   // the input begins as the format must
};

struct Format {
  std::string_view name;  // for -format
  std::string_view title;
  FormatDetector* detect;
  Match match;
  FormatReader* read;
  bool is_record_stream;  // what comes before a cut is a profile in itself
};

// Of equal matches, the first wins.
// clang-format off
constexpr Format kFormats[] = {
  {"page", "a saved page", is_saved_page, Match::kSignature, read_saved_page, false},
  {"perf_data", "a perf.data", is_perf_data, Match::kSignature, read_perf_data, true},
  {"regions", "a region recording", is_regions, Match::kSignature, read_regions, true},
  {"eventlog", "a GHC eventlog", is_ghc_eventlog, Match::kSignature, read_ghc_eventlog, true},
  {"hp", "a GHC .hp file", is_ghc_hp, Match::kSignature, read_ghc_hp, true},
  {"legacy", "a legacy text profile", is_legacy_text, Match::kSignature, read_legacy_text, true},
  {"gperftools", "a gperftools CPU profile", is_legacy_cpu, Match::kSignature, read_legacy_cpu, false},
  {"jfr", "a JFR recording", is_jfr, Match::kSignature, read_jfr, true},
  {"otlp", "OTLP profiles", is_otlp, Match::kSignature, read_otlp, true},
  {"otlp_1.9", "OTLP profiles", is_otlp, Match::kSignature, read_otlp_1_9, true},
  {"otlp_1.10", "OTLP profiles", is_otlp, Match::kSignature, read_otlp_1_10, true},
  {"pprof", "profile.proto", is_pprof, Match::kSignature, read_pprof, false},
  {"otlp_json", "OTLP profiles in JSON", is_otlp_json, Match::kLandmark, read_otlp, true},
  {"pstats", "a pstats file", is_pstats, Match::kSignature, read_pstats, false},
  {"heaptrack", "a heaptrack file", is_heaptrack, Match::kSignature, read_heaptrack, true},
  {"callgrind", "a callgrind file", is_callgrind, Match::kLandmark, read_callgrind, true},
  {"massif", "a massif file", is_massif, Match::kLandmark, read_massif, true},
  {"prof", "a GHC .prof file", is_ghc_prof, Match::kLandmark, read_ghc_prof, true},
  {"jemalloc", "a jemalloc dump", is_jemalloc, Match::kLandmark, read_jemalloc, true},
  {"cpuprofile", "a V8 .cpuprofile", is_cpuprofile, Match::kLandmark, read_cpuprofile, false},
  {"heapprofile", "a V8 .heapprofile", is_heapprofile, Match::kLandmark, read_heapprofile, false},
  {"trace_event", "a trace event file", is_trace_events, Match::kLandmark, read_trace_events, true},
  {"speedscope", "a speedscope file", is_speedscope, Match::kLandmark, read_speedscope, false},
  {"goroutines", "a goroutine dump", is_goroutine_dump, Match::kLandmark, read_goroutine_dump, true},
  {"perf_script", "perf script's output", is_perf_script, Match::kLandmark, read_perf_script, true},
  {"folded", "folded stacks", is_folded, Match::kShape, read_folded, true},
};
// clang-format on

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return join(names, ", ");
}

Result<const Format*> format_named(std::string_view name) {
  const Format* found = std::ranges::find(kFormats, name, &Format::name);
  if (found != std::end(kFormats)) return found;
  return fail("-format: unknown format {}; expected one of {}", quote(name), format_names());
}

Match match_of(const Format& format, std::string_view head) {
  if (!format.detect(head)) return Match::kNone;
  if (format.match != Match::kShape) return format.match;
  if (is_mostly_stacks(head)) return Match::kThroughout;
  return describe_foreign_format(head).empty() ? Match::kShape : Match::kNone;
}

bool may_be_text(std::string_view head) { return head.find('\0') == std::string_view::npos; }

// Null if no format matches.
const Format* best_match(std::string_view head, Input& input) {
  constexpr size_t kFarthestLandmark = size_t{64} << 20;
  if (is_perfetto_trace(head)) return nullptr;
  const Format* best = nullptr;
  Match best_so_far = Match::kNone;
  for (const Format& format : kFormats) {
    if (const Match match = match_of(format, head); match > best_so_far) {
      best = &format;
      best_so_far = match;
    }
  }
  if (best_so_far >= Match::kLandmark || !may_be_text(head)) return best;
  // A Go panic comes after all that the program logged, and JSON has its keys in any order.
  const std::string_view more = input.peek(kFarthestLandmark);
  for (const Format& format : kFormats) {
    if (format.match == Match::kLandmark && format.detect(more)) return &format;
  }
  return best;
}

Result<const Format*> choose_format(Input& input, std::string_view name) {
  constexpr size_t kHeadSize = size_t{64} << 10;
  const std::string head(input.peek(kHeadSize).substr(0, kHeadSize));
  if (head.empty()) return input.status() ? fail("the input is empty") : input.status().error();
  TRY_ASSIGN(const Format* format, name.empty() ? best_match(head, input) : format_named(name));
  if (may_be_text(head) && (format == nullptr || format->is_record_stream) &&
      !contains(head, "\n") && contains(trim(head), "\r")) {
    return fail("its lines end in a lone carriage return; convert it with: tr '\\r' '\\n'");
  }
  if (format == nullptr) {
    TRY(input.status());
    return fail("not a profile: it looks like {}.\n  Known formats, for -format: {}",
                describe_content(head), format_names());
  }
  if (format->match == Match::kSignature && !format->detect(head)) {
    const Format* other = best_match(head, input);
    return fail("not {}, as -format says: it looks like {}", format->title,
                other != nullptr ? std::string(other->title) : describe_content(head));
  }
  return format;
}

}  // namespace

Status check_format_name(std::string_view name) {
  if (!name.empty()) TRY(format_named(name));
  return {};
}

Result<Profile> read_profile(Input& input, const ReadOptions& options) {
  TRY_ASSIGN(const Format* format, choose_format(input, options.format));
  Result<Profile> profile = format->read(input, options);
  // A checksum comes last, so a reader that stops early would miss it.
  while (profile && !input.at_end()) input.skip(input.peek(1).size());
  if (!input.status()) {
    const std::string problem = fmt::format("{} after {} bytes", input.status().error().message,
                                            input.offset() + input.peek(0).size());
    if (!input.is_cut_off()) return input.status().error();
    if (!profile || !format->is_record_stream) return Error{problem};
    profile->notes.push_back(problem + "; the records before that were read");
  }
  // A reader passes over what it does not know, so a wrong -format may leave it with nothing.
  if (profile && !options.format.empty() && format->match != Match::kSignature &&
      profile->sample_count() == 0) {
    return fail("read as {}, as -format says, it has no samples", format->title);
  }
  if (profile) TRY(check_profile(*profile, options.limits));
  return profile;
}

Result<Profile> read_profile(std::string_view bytes, const ReadOptions& options) {
  Input input(memory_source(bytes), options.limits);
  return read_profile(input, options);
}

}  // namespace profscope
