// The frame that the legacy text formats and jemalloc's share: a heading, samples, and perhaps a
// memory map.
#pragma once

#include <functional>
#include <string_view>

#include "profile/formats/legacy/address_profile.h"
#include "profile/formats/line_reader.h"
#include "profile/formats/readers.h"

namespace profscope {

using LineParser = std::function<Status(std::string_view line)>;

// The parsers get trimmed lines that are neither blank nor comments. `heading` gets the first.
// `body` gets the rest, up to the memory map or to a line for which `ends_body` holds.
struct TextProfileGrammar {
  LineParser heading;
  LineParser body;
  std::function<bool(std::string_view line)> ends_body = [](std::string_view line) {
    return line.starts_with("---");
  };
  std::function<void(std::string_view line)> comment{};  // gets those in the body
};

// `grammar`, which now also reads the names and labels that Go puts in comments, if they are
// wanted.
TextProfileGrammar with_go_comments(TextProfileGrammar grammar, AddressProfile& profile,
                                    const ReadOptions& options);

Result<MemoryMap> read_text_profile(LineReader& lines, Profile& header,
                                    const TextProfileGrammar& grammar);
Result<MemoryMap> read_text_profile(Input& input, const Limits& limits, Profile& header,
                                    const TextProfileGrammar& grammar);

// Each detector gets the input from its heading on.
FormatDetector is_legacy_heap;  // also growth and fragmentation
FormatReader read_legacy_heap;
FormatDetector is_legacy_count;  // Go's goroutine and threadcreate
FormatReader read_legacy_count;
FormatDetector is_legacy_threads;
FormatReader read_legacy_threads;
FormatDetector is_legacy_java;  // heap and contention
FormatReader read_legacy_java;
FormatDetector is_legacy_contention;  // also Go's mutex and block
FormatReader read_legacy_contention;

}  // namespace profscope
