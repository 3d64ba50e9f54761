// Go's profiles of counted stacks, with debug=1:
//   goroutine profile: total 7
//   6 @ 0x44cb3 0x45045
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {

bool is_legacy_count(std::string_view head) {
  Scanner scan(take_line(head));
  int64_t total = 0;
  return !scan.word().empty() && scan.literal("profile: total") && scan.number(total) &&
         scan.at_end();
}

Result<Profile> read_legacy_count(Input& input, const ReadOptions& options) {
  AddressProfile profile;
  Profile& header = profile.header();
  const auto read_heading = [&](std::string_view line) {
    header.period_type = {std::string(Scanner(line).word()), "count"};
    header.sample_types = {header.period_type};
    header.period = 1;
    drop_signal_handler_frames(header);
    return Status();
  };
  const auto read_sample = [&](std::string_view line) -> Status {
    Scanner scan(line);
    int64_t count = 0;
    if (!scan.number(count) || !scan.literal("@")) {
      return unexpected_line("a sample like \"6 @ 0x4005b1\"", line);
    }
    TRY_ASSIGN(Addresses stack, parse_addresses(scan.rest(), options.limits));
    step_back_into_calls(stack);
    profile.samples.push_back({std::move(stack), {count}});
    return {};
  };
  const TextProfileGrammar grammar =
      with_go_comments({read_heading, read_sample}, profile, options);
  TRY_ASSIGN(const MemoryMap map, read_text_profile(input, options.limits, header, grammar));
  return std::move(profile).finish(map);
}

}  // namespace profscope
