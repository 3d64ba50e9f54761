// The readers of profiles.
#include <memory>
#include <string>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/ghc/stream.h"
#include "profile/formats/readers.h"
#include "profile/formats/saved_page.h"
#include "profile/page/codec.h"
#include "profile/query/code/code_excerpts.h"
#include "tests/fuzz/specimen.h"
#include "tests/fuzz/targets.h"

namespace profscope {
namespace {

// Small, so that a short input reaches them.
constexpr Limits kFuzzLimits{
    .max_input_size = 1 << 20, .max_stack_depth = 1000, .max_string_length = 1 << 16};

// The input is also its own sibling, which gives a .hp file its retainer sets.
ReadOptions options_for_reading(std::string_view bytes) {
  return {.limits = kFuzzLimits,
          .read_sibling = [bytes](std::string_view) { return std::string(bytes); }};
}

// As -follow -window does, which shows what it has at any moment.
Status follow(std::string_view bytes, std::optional<size_t> choice) {
  const std::unique_ptr<GhcStream> stream = make_ghc_stream(bytes, options_for_reading(bytes));
  if (!stream) return {};
  CensusWindow window({.censuses = 2, .seconds = 2}, 0);
  const size_t piece_size = bytes.size() / 5 + 1;
  for (size_t at = 0; at < bytes.size(); at += piece_size) {
    if (!stream->feed(bytes.substr(at, piece_size))) break;
    stream->slide(window);
    if (at == 3 * piece_size) TRY(check_model(stream->snapshot()));
  }
  return exercise_profile(stream->snapshot(), choice);
}

Status list_excerpts(CodeProvider& code) {
  for (const std::string_view request : {"source", "list", "weblist", "disasm"}) {
    TRY(exercise_request(specimen_profile(), request, code));
  }
  return {};
}

}  // namespace

Status fuzz_any_format(std::string_view bytes, std::optional<size_t> choice) {
  if (is_saved_page(bytes)) (void)saved_page_excerpts(bytes, kFuzzLimits);
  const Result<Profile> profile = read_profile(bytes, options_for_reading(bytes));
  if (profile) return exercise_profile(*profile, choice);
  return profile.error().message.empty() ? Status(Error{"a refusal gives no reason"}) : Status();
}

Status fuzz_ghc_stream(std::string_view bytes, std::optional<size_t> choice) {
  if (choice) return (*choice % 2 == 0 ? fuzz_any_format : follow)(bytes, *choice / 2);
  TRY(fuzz_any_format(bytes, choice));
  return follow(bytes, choice);
}

// A V8 profile, its script and that script's map, with a form feed between them.
Status fuzz_source_map(std::string_view bytes, std::optional<size_t> choice) {
  const std::vector<std::string_view> files = split(bytes, '\f');
  if (files.size() != 3) return {};
  ReadOptions options{.limits = kFuzzLimits, .format = "cpuprofile"};
  options.read_script = [&](std::string_view name) {
    return LocalFile{std::string(name), std::string(files[name.ends_with(".map") ? 2 : 1])};
  };
  const Result<Profile> profile = read_profile(files[0], options);
  return profile ? exercise_profile(*profile, choice) : Status();
}

// Without the gzip and base64 around them, which no mutation would survive.
Status fuzz_page_data(std::string_view bytes, std::optional<size_t> choice) {
  if (const auto code = open_excerpts(bytes)) return list_excerpts(**code);
  const Result<Profile> profile = decode_profile(bytes);
  return profile && check_profile(*profile, kFuzzLimits) ? exercise_profile(*profile, choice)
                                                         : Status();
}

}  // namespace profscope
