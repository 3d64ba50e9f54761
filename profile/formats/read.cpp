#include "profile/formats/read.h"

#include <algorithm>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/readers.h"

namespace profscope {
namespace {

struct Format {
  std::string_view name;
  FormatDetector* detect;
  FormatReader* read;
  bool is_record_stream;  // what comes before a cut is a profile in itself
};

// Those with the most telling first bytes come first.
constexpr Format kFormats[] = {
    {"saved profscope page", is_saved_page, read_saved_page, false},
    {"profscope regions", is_regions, read_regions, true},
    {"GHC eventlog", is_ghc_eventlog, read_ghc_eventlog, true},
    {"GHC .hp", is_ghc_hp, read_ghc_hp, true},
    {"GHC .prof", is_ghc_prof, read_ghc_prof, true},
    {"jemalloc heap", is_jemalloc, read_jemalloc, true},
    {"legacy pprof text", is_legacy_text, read_legacy_text, true},
    {"gperftools CPU", is_legacy_cpu, read_legacy_cpu, false},
    {"V8 .cpuprofile", is_cpuprofile, read_cpuprofile, false},
    {"speedscope", is_speedscope, read_speedscope, false},
    {"pprof (profile.proto)", is_pprof, read_pprof, false},
    {"Go goroutine dump", is_goroutine_dump, read_goroutine_dump, true},
    {"perf script", is_perf_script, read_perf_script, true},
    {"folded stacks", is_folded, read_folded, true},
};

Error unknown_format(std::string_view head) {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return fail("not a profile: it looks like {}.\n  Known formats: {}, perf.data",
              describe_content(head), join(names, ", "));
}

Result<const Format*> detect_format(Input& input) {
  constexpr size_t kHeadSize = size_t{64} << 10;
  constexpr size_t kLongestLog = size_t{64} << 20;
  const std::string head(input.peek(kHeadSize).substr(0, kHeadSize));
  if (head.empty()) return input.status() ? fail("the input is empty") : input.status().error();
  const auto* found =
      std::ranges::find_if(kFormats, [&](const Format& format) { return format.detect(head); });
  const bool is_known = found != std::end(kFormats);
  const bool is_text = head.find('\0') == std::string_view::npos;
  if (is_text && (!is_known || found->is_record_stream) && !contains(head, "\n") &&
      contains(trim(head), "\r")) {
    return fail("its lines end in a lone carriage return; convert it with: tr '\\r' '\\n'");
  }
  // A Go panic comes after all that the program logged, and a log's lines may end in numbers.
  const bool may_be_log =
      !is_known || (found->read == read_folded &&
                    std::ranges::count(head, ';') < std::ranges::count(head, '\n'));
  if (may_be_log && is_text && is_goroutine_dump(input.peek(kLongestLog))) {
    found = std::ranges::find(kFormats, &read_goroutine_dump, &Format::read);
  }
  if (found != std::end(kFormats)) return found;
  TRY(input.status());
  return unknown_format(head);
}

}  // namespace

Result<Profile> read_profile(Input& input, const ReadOptions& options) {
  TRY_ASSIGN(const Format* format, detect_format(input));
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
  if (profile) TRY(check_profile(*profile, options.limits));
  return profile;
}

Result<Profile> read_profile(std::string_view bytes, const ReadOptions& options) {
  Input input(memory_source(bytes), options.limits);
  return read_profile(input, options);
}

}  // namespace profscope
