// The text heap profiles of gperftools and Go:
//   heap profile: 13: 1595680 [471: 25845965] @ heap/1048576
//   1: 524288 [3: 1572864] @ 0x420cef 0x422151
#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/dropped_frames.h"
#include "profile/formats/legacy/heap_sampling.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

constexpr std::string_view kHeapHeading = "heap profile:";

class LegacyHeapReader {
 public:
  explicit LegacyHeapReader(const Limits& limits) : limits_(limits) {}

  Result<Profile> read(Input& input, const ReadOptions& options) && {
    const TextProfileGrammar grammar{[&](std::string_view line) { return read_heading(line); },
                                     [&](std::string_view line) { return read_sample(line); }};
    TRY_ASSIGN(const MemoryMap map,
               read_text_profile(input, limits_, profile_.header(),
                                 with_go_comments(grammar, profile_, options)));
    return std::move(profile_).finish(map);
  }

 private:
  Status read_heading(std::string_view line) {
    Scanner scan(line.substr(std::min(line.find(kHeapHeading), line.size())));
    HeapCounts totals;
    if (!scan.literal(kHeapHeading) || !scan_heap_counts(scan, totals) || !scan.literal("@")) {
      return unexpected_line("a heading like \"heap profile: 1: 64 [1: 64] @ heap/512\"", line);
    }
    const std::string_view word = scan.word();
    const std::string_view kind = word.substr(0, word.find('/'));
    Profile& header = profile_.header();
    header.period = 1;
    is_sampled_ = kind == "heap" || kind == "heap_v2" || kind == "heapz_v2";
    if (is_sampled_) {
      header.period = parse_int(word.substr(word.find('/') + 1)).value_or(0);
      if (kind == "heap") header.period /= 2;  // Go writes twice its rate
    } else if (kind != "heapprofile" && !kind.starts_with("growth") &&
               !kind.starts_with("fragmentation")) {
      return fail("unknown kind of heap profile {}", quote(kind));
    }

    // A profiler that does not count freed blocks repeats the first pair, or writes zeros.
    const auto differs = [](int64_t all, int64_t live) { return all != 0 && all != live; };
    has_allocated_ =
        kind.starts_with("heap") && (differs(totals.allocated.count, totals.in_use.count) ||
                                     differs(totals.allocated.bytes, totals.in_use.bytes));
    header.sample_types = {{"objects", "count"}, {"space", "bytes"}};
    if (has_allocated_) header.sample_types = heap_sample_types(true);
    header.period_type = {"space", "bytes"};
    drop_allocator_frames(header);
    return {};
  }

  Status read_sample(std::string_view line) {
    Scanner scan(line);
    HeapCounts counts;
    if (!scan_heap_counts(scan, counts) || !scan.literal("@")) {
      return unexpected_line("a sample like \"1: 64 [2: 128] @ 0x4005b1\"", line);
    }
    AddressSample sample;
    TRY_ASSIGN(sample.stack, parse_addresses(scan.rest(), limits_));
    step_back_into_calls(sample.stack);
    if (has_allocated_) TRY(add_values(counts.allocated, sample));
    TRY(add_values(counts.in_use, sample));

    const Allocations sized =
        has_allocated_ && counts.in_use.count == 0 ? counts.allocated : counts.in_use;
    ProfileBuilder& builder = profile_.builder;
    sample.labels = builder.labels(std::array{builder.number_label("bytes", sized.mean_size())});
    profile_.samples.push_back(std::move(sample));
    return {};
  }

  Status add_values(Allocations allocations, AddressSample& sample) {
    if (allocations.count == 0 && allocations.bytes != 0) {
      return fail("{} bytes in 0 objects", allocations.bytes);
    }
    if (is_sampled_) {
      TRY_ASSIGN(allocations, unsample(allocations, profile_.header().period));
    }
    sample.values.insert(sample.values.end(), {allocations.count, allocations.bytes});
    return {};
  }

  const Limits& limits_;
  AddressProfile profile_;
  bool is_sampled_ = false;
  bool has_allocated_ = false;
};

}  // namespace

bool is_legacy_heap(std::string_view head) {
  const std::string_view line = take_line(head);
  return contains(line, kHeapHeading) && contains(line, "@");
}

Result<Profile> read_legacy_heap(Input& input, const ReadOptions& options) {
  return LegacyHeapReader(options.limits).read(input, options);
}

}  // namespace profscope
