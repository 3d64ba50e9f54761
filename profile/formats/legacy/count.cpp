// Go's profiles of counted stacks, with debug=1:
//   goroutine profile: total 7
//   6 @ 0x44cb3 0x45045
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/text/lines.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

std::optional<int64_t> announced_count(std::string_view heading) {
  Scanner scan(heading);
  int64_t total = 0;
  const bool fits =
      !scan.word().empty() && scan.literal("profile: total") && scan.number(total) && scan.at_end();
  return fits ? std::optional(total) : std::nullopt;
}

}  // namespace

bool is_legacy_count(std::string_view head) { return announced_count(take_line(head)).has_value(); }

Result<Profile> read_legacy_count(Input& input, const ReadOptions& options) {
  AddressProfile profile;
  Profile& header = profile.header();
  int64_t total = 0;
  double found = 0;
  const auto read_heading = [&](std::string_view line) {
    total = announced_count(line).value_or(0);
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
    found += static_cast<double>(count);
    profile.samples.push_back({std::move(stack), {count}});
    return {};
  };
  const TextProfileGrammar grammar =
      with_go_comments({read_heading, read_sample}, profile, options);
  TRY_ASSIGN(const MemoryMap map, read_text_profile(input, options.limits, header, grammar));
  if (found < static_cast<double>(total)) {
    header.notes.push_back(
        fmt::format("the heading gives a total of {}, but the samples add up to {:.0f}; the file "
                    "may be cut off",
                    total, found));
  }
  return std::move(profile).finish(map);
}

}  // namespace profscope
