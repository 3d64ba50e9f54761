// jemalloc's heap dump. The totals come first, then each stack; both for all threads and for each.
//   heap_v2/524288
//     t*: 172: 2518883 [0: 0]
//     t0: 106: 14360 [0: 0] main
//   @ 0x55c282d19bbc 0x55c282d0b3c5
//     t*: 13: 870583 [0: 0]
//     t0: 2: 131112 [0: 0]
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/formats/checks.h"
#include "profile/formats/legacy/heap_sampling.h"
#include "profile/formats/legacy/text_profile.h"
#include "profile/formats/skipped_records.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

constexpr std::string_view kJemallocHeading = "heap_v2/";

// The entry points, under the prefixes that builds give them, and what they may jump to.
constexpr std::string_view kJemallocFrames =
    "_?(je_|_rjem_(je_)?)?((c|m|re|v|pv|aligned_)alloc|(m|r|x)allocx|(posix_)?memalign|"
    R"(malloc_default|prof_backtrace(_impl)?)|(void\* )?(newImpl|fallback_impl)(<.*>)?|)"
    R"(operator new(\[\])?)";

// In the order of heap_sample_types(true).
using JemallocColumns = std::array<int64_t, 4>;

struct JemallocRow {
  std::optional<int64_t> thread;  // none for all threads
  HeapCounts counts;

  JemallocColumns columns() const {
    return {counts.allocated.count, counts.allocated.bytes, counts.in_use.count,
            counts.in_use.bytes};
  }
};

// A stripped library has no names to drop its frames by.
void remove_jemalloc_library_frames(Addresses& stack, const MemoryMap& map) {
  const auto caller = std::find_if(stack.begin(), stack.end(), [&](uint64_t address) {
    return !base_name(map.file_at(address)).starts_with("libjemalloc");
  });
  if (caller != stack.end()) stack.erase(stack.begin(), caller);
}

class JemallocReader {
 public:
  JemallocReader(Input& input, const ReadOptions& options)
      : lines_(input, options.limits), limits_(options.limits), skipped_(options) {}

  Result<Profile> read() && {
    Profile& header = profile_.header();
    // The heading need not be the first line: a leak summary may come before it.
    const LineParser parse = [&](std::string_view line) {
      ++record_count_;
      return has_heading_ ? read_line(line) : read_heading(line);
    };
    const auto never = [](std::string_view) { return false; };
    TRY_ASSIGN(const MemoryMap map, read_text_profile(lines_, header, {parse, parse, never}));
    TRY(finish_stack());
    TRY(skipped_.report(record_count_, header));
    if (!has_heading_) return lines_.error("the file ends before its heading");

    // Freed blocks are counted only with the option prof_accum.
    header.sample_types = heap_sample_types(has_allocated_);
    for (AddressSample& sample : profile_.samples) {
      if (!has_allocated_) sample.values.erase(sample.values.begin(), sample.values.begin() + 2);
      remove_jemalloc_library_frames(sample.stack, map);
    }
    header.period_type = {"space", "bytes"};
    header.drop_frames = kJemallocFrames;
    return std::move(profile_).finish(map);
  }

 private:
  Status read_heading(std::string_view line) {
    Scanner scan(line);
    has_heading_ = scan.literal(kJemallocHeading) && scan.number(profile_.header().period);
    return has_heading_ ? Status()
                        : skip(unexpected_line("a heading like \"heap_v2/524288\"", line));
  }

  Status skip(Error cause) { return skipped_.add_line(lines_, std::move(cause)); }

  Status start_stack(std::string_view addresses) {
    TRY(finish_stack());
    has_stacks_ = true;
    Result<Addresses> stack = parse_addresses(addresses, limits_);
    if (!stack) {
      TRY(check_stack_depth(split_fields(addresses).size(), limits_));
      return skip(stack.error());
    }
    step_back_into_callers(*stack);
    stack_ = *std::move(stack);
    return {};
  }

  Status read_line(std::string_view line) {
    Scanner scan(line);
    if (scan.literal("@")) return start_stack(scan.rest());
    // A second dump is no stray line: its stacks would be added to the first one's.
    if (scan.literal(kJemallocHeading)) return fail("a second dump begins; give it its own file");
    if (scan.literal("f:")) return {};  // the age and size of one live block

    JemallocRow row;
    if (!scan.literal("t") || !(scan.literal("*") || scan.number(row.thread.emplace())) ||
        !scan.literal(":") || !scan_heap_counts(scan, row.counts) ||
        std::ranges::min(row.columns()) < 0) {
      return skip(unexpected_line("a stack, or counts like \"t*: 1: 64 [0: 0]\"", line));
    }
    if (!has_stacks_) {
      if (row.thread && !scan.at_end()) thread_names_[*row.thread] = scan.rest();
    } else if (!stack_) {
      return skip(fail("these counts follow no stack"));
    } else if (row.thread.has_value() != total_.has_value()) {
      TRY(finish_stack());  // the counts that follow belong to a stack whose start is lost
      return skip(fail("the counts of a stack must begin with one line for \"t*\""));
    } else if (row.thread) {
      threads_.push_back(row);
    } else {
      total_ = row;
    }
    return {};
  }

  // jeprof unsamples a stack's total. Sharing that among its threads, in proportion to what was
  // sampled, keeps every function's value equal to jeprof's.
  Status finish_stack() {
    const std::optional<JemallocRow> total = std::exchange(total_, std::nullopt);
    const std::vector<JemallocRow> threads = std::exchange(threads_, {});
    const std::optional<Addresses> stack = std::exchange(stack_, std::nullopt);
    if (!total || !stack) return {};
    has_allocated_ |= total->counts.allocated.count != 0;

    const int64_t period = profile_.header().period;
    const double allocated = unsampling_factor(total->counts.allocated, period);
    const double in_use = unsampling_factor(total->counts.in_use, period);
    const std::array factors{allocated, allocated, in_use, in_use};
    JemallocColumns left = total->columns();
    const auto take_share = [&](const JemallocRow& row) -> Status {
      TRY(budget_.spend(stack->size()));
      AddressSample sample{*stack, {}, labels_of(row)};
      for (size_t column = 0; column < left.size(); ++column) {
        const auto unsample_rest = [&] {
          return truncate_value(std::round(static_cast<double>(left[column]) * factors[column]));
        };
        TRY_ASSIGN(const int64_t before, unsample_rest());
        left[column] -= std::min(left[column], row.columns()[column]);
        TRY_ASSIGN(const int64_t after, unsample_rest());
        sample.values.push_back(before - after);
      }
      profile_.samples.push_back(std::move(sample));
      return {};
    };
    for (const JemallocRow& row : threads) TRY(take_share(row));
    return left == JemallocColumns{} ? Status() : take_share(*total);
  }

  LabelSetId labels_of(const JemallocRow& row) {
    ProfileBuilder& builder = profile_.builder;
    const auto& [in_use, allocated] = row.counts;
    std::vector labels{
        builder.number_label("bytes", (in_use.count != 0 ? in_use : allocated).mean_size())};
    if (row.thread) {
      labels.push_back(builder.number_label("thread", *row.thread));
      if (const auto name = thread_names_.find(*row.thread); name != thread_names_.end()) {
        labels.push_back(builder.text_label("thread_name", name->second));
      }
    }
    return builder.labels(labels);
  }

  LineReader lines_;
  const Limits& limits_;
  SkippedRecords skipped_;
  int64_t record_count_ = 0;
  bool has_heading_ = false;
  bool has_stacks_ = false;
  StackBudget budget_{limits_};
  AddressProfile profile_;
  std::map<int64_t, std::string> thread_names_;
  std::optional<Addresses> stack_;
  std::optional<JemallocRow> total_;
  std::vector<JemallocRow> threads_;
  bool has_allocated_ = false;
};

}  // namespace

bool is_jemalloc(std::string_view head) {
  while (!head.empty()) {
    if (trim(take_line(head)).starts_with(kJemallocHeading)) return true;
  }
  return false;
}

Result<Profile> read_jemalloc(Input& input, const ReadOptions& options) {
  return JemallocReader(input, options).read();
}

}  // namespace profscope
