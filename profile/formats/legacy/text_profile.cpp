#include "profile/formats/legacy/text_profile.h"

#include <array>
#include <cstddef>

#include "profile/base/text.h"
#include "profile/formats/legacy/go_comments.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

struct LegacyTextFormat {
  FormatDetector* detect;
  FormatReader* read;
};

// Java's contention profile has the same heading as the native one, so it is tried first.
constexpr auto kLegacyTextFormats = std::to_array<LegacyTextFormat>({
    {is_legacy_heap, read_legacy_heap},
    {is_legacy_count, read_legacy_count},
    {is_legacy_threads, read_legacy_threads},
    {is_legacy_java, read_legacy_java},
    {is_legacy_contention, read_legacy_contention},
});

FormatReader* find_legacy_text_reader(std::string_view head) {
  std::string_view rest = head;
  const std::string_view heading = trim(take_content_line(rest));
  if (heading.empty()) return nullptr;
  head.remove_prefix(static_cast<size_t>(heading.data() - head.data()));
  for (const LegacyTextFormat& format : kLegacyTextFormats) {
    if (format.detect(head)) return format.read;
  }
  return nullptr;
}

}  // namespace

TextProfileGrammar with_go_comments(TextProfileGrammar grammar, AddressProfile& profile,
                                    const ReadOptions& options) {
  if (options.symbolize) {
    grammar.comment = [&profile](std::string_view line) { read_go_comment(line, profile); };
  }
  return grammar;
}

Result<MemoryMap> read_text_profile(Input& input, const Limits& limits, Profile& header,
                                    const TextProfileGrammar& grammar) {
  LineReader lines(input, limits);
  return read_text_profile(lines, header, grammar);
}

Result<MemoryMap> read_text_profile(LineReader& lines, Profile& header,
                                    const TextProfileGrammar& grammar) {
  enum class Part { kHeading, kBody, kOtherSections, kMap };
  Part part = Part::kHeading;
  MemoryMap map;
  const auto read_line = [&](std::string_view line) -> Status {
    line = trim(line);
    if (part == Part::kBody && line.starts_with('#') && grammar.comment) grammar.comment(line);
    if (is_blank_or_comment(line)) return {};
    if (part == Part::kHeading) {
      TRY(grammar.heading(line));
      part = Part::kBody;
    } else if (part == Part::kMap) {
      map.add_line(line);
    } else if (is_memory_map_heading(line)) {
      part = Part::kMap;
    } else if (part == Part::kOtherSections || grammar.ends_body(line)) {
      part = Part::kOtherSections;
    } else {
      return grammar.body(line);
    }
    return {};
  };
  TRY(read_lines(lines, header, read_line));
  if (part == Part::kHeading) return lines.error("the file ends inside its heading");
  return map;
}

bool is_legacy_text(std::string_view head) { return find_legacy_text_reader(head) != nullptr; }

Result<Profile> read_legacy_text(Input& input, const ReadOptions& options) {
  FormatReader* const read = find_legacy_text_reader(input.peek(size_t{1} << 16));
  if (read == nullptr) return fail("line 1: not the heading of a legacy profile");
  return read(input, options);
}

}  // namespace profscope
