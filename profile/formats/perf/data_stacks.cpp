#include "profile/formats/perf/data_stacks.h"

#include <numeric>
#include <optional>
#include <string_view>

namespace profscope {
namespace {

bool needs_unwinding(const PerfSample& sample, const PerfEvent& event) {
  return !sample.registers.empty() && event.has(PerfEvent::kUserStack) && !event.has_user_chains;
}

// A call chain has a marker before the addresses of each mode.
std::optional<PerfRecord::Mode> mode_of_marker(uint64_t entry) {
  constexpr int64_t kLowestMarker = -4095, kKernel = -128, kUser = -512;
  const auto marker = static_cast<int64_t>(entry);
  if (marker >= 0 || marker < kLowestMarker) return std::nullopt;
  if (marker == kKernel) return PerfRecord::Mode::kKernel;
  return marker == kUser ? PerfRecord::Mode::kUser : PerfRecord::Mode::kUnknown;
}

// Follows the user-space part of a chain. Code with no frame pointer leaves anything in that
// register, and the chain then stops at once or goes on outside all code. Even a good chain may end
// so, in the C library that started the program.
class ChainJudge {
 public:
  void add(PerfPlace::Kind kind) {
    ++frames_;
    if (has_strayed_) return;
    has_strayed_ = kind == PerfPlace::Kind::kUnmapped;
    if (has_strayed_) return;
    ++good_frames_;
    last_good_ = kind;
  }
  bool has_frames() const { return frames_ > 0; }
  bool begins_in_code() const { return good_frames_ > 0; }
  bool is_broken() const {
    return good_frames_ < 2 || (has_strayed_ && last_good_ != PerfPlace::Kind::kCLibrary);
  }

 private:
  size_t frames_ = 0;
  size_t good_frames_ = 0;
  PerfPlace::Kind last_good_{};
  bool has_strayed_ = false;
};

}  // namespace

Fingerprint PerfStacks::key_of(const PerfSample& sample, const PerfEvent& event) {
  const Fingerprint chain = fingerprint_of(sample.chain);
  const uint64_t context =
      hash_fields(sample.ip, sample.mode, event.longest_chain, memory_.kernel().version,
                  memory_.process(sample.pid).version);
  return {chain.low ^ context, chain.high ^ context};
}

// GCC removes a call to a function that only prefetches. Hence `flatten`, and the empty `asm`.
[[gnu::flatten]] void PerfStacks::prefetch(std::span<const Fingerprint> keys) const {
  asm volatile("");
  for (const Fingerprint& key : keys) known_index_.prefetch(key.low);
  for (const Fingerprint& key : keys) {
    const uint32_t row = known_index_.find(key.low, [](uint32_t) { return true; });
    if (row != kNone<uint32_t>) __builtin_prefetch(&known_[row]);
  }
}

StackId PerfStacks::stack_of(const PerfSample& sample, const PerfEvent& event, Fingerprint key) {
  Known found;
  if (needs_unwinding(sample, event)) {
    found.end = find_stack(sample, event);
    found.stack = builder_.stack(stack_);
  } else {
    found = known_chain(sample, event, key);
  }
  if (found.end) ++ends_[static_cast<size_t>(*found.end)];
  return found.stack;
}

// A new chain is nearly always a new stack, so the builder is not asked to look for it again.
const PerfStacks::Known& PerfStacks::known_chain(const PerfSample& sample, const PerfEvent& event,
                                                 Fingerprint key) {
  const auto is_same = [&](uint32_t row) { return known_[row].high_bits == key.high; };
  const uint32_t row = known_index_.find_or_add(key.low, is_same, [&] {
    const std::optional<PerfStackEnd> end = find_stack(sample, event);
    known_.push_back({key.high, builder_.profile().stacks.add(stack_), end});
    return static_cast<uint32_t>(known_.size() - 1);
  });
  return known_[row];
}

std::optional<PerfStackEnd> PerfStacks::find_stack(const PerfSample& sample,
                                                   const PerfEvent& event) {
  stack_.clear();
  const bool unwinds = needs_unwinding(sample, event);
  // With --user-callchains or --kernel-callchains, a chain may not begin where the sample is.
  const auto first_mode = mode_of_marker(PerfFields(sample.chain).u64()).value_or(sample.mode);
  const bool chain_has_leaf = sample.chain.size() > sizeof(uint64_t) && first_mode == sample.mode;
  const auto add_leaf = [&] {
    stack_.push_back(place(sample.mode, memory_.process(sample.pid), sample.ip).location);
  };
  if (!chain_has_leaf && !(unwinds && sample.mode == PerfRecord::Mode::kUser)) add_leaf();
  std::optional<PerfStackEnd> end = add_chain(sample, event);
  if (unwinds) {
    end = unwinder_.unwind(sample, event, stack_);
    // The copy is empty while a program is loaded or ends, and no way of recording changes that.
    if (sample.stack.empty()) end.reset();
  }
  if (stack_.empty()) add_leaf();
  return end;
}

PerfPlace PerfStacks::place(PerfRecord::Mode mode, const PerfMemory::Process& process,
                            uint64_t address) {
  if (mode == PerfRecord::Mode::kUser) return memory_.place(process, address);
  if (mode == PerfRecord::Mode::kKernel) return memory_.place(memory_.kernel(), address);
  return memory_.unknown_place();
}

std::optional<PerfStackEnd> PerfStacks::add_chain(const PerfSample& sample,
                                                  const PerfEvent& event) {
  const PerfMemory::Process& process = memory_.process(sample.pid);
  PerfRecord::Mode mode = sample.mode;
  ChainJudge judge;
  size_t length = 0;
  // The first address of each mode is where it was interrupted. The others are return addresses,
  // and the call is just before each.
  uint64_t back = 0;
  for (PerfFields in(sample.chain); !in.at_end();) {
    const uint64_t entry = in.u64();
    if (const std::optional<PerfRecord::Mode> next = mode_of_marker(entry)) {
      mode = *next;
      back = 0;
      continue;
    }
    const PerfPlace found = place(mode, process, entry - back);
    stack_.push_back(found.location);
    if (mode == PerfRecord::Mode::kUser) judge.add(found.kind);
    back = 1;
    ++length;
  }
  if (!judge.has_frames()) return std::nullopt;
  if (!judge.begins_in_code()) return PerfStackEnd::kNoMapping;
  if (judge.is_broken()) return PerfStackEnd::kNoFramePointer;
  return length == event.longest_chain ? PerfStackEnd::kLongestChain : PerfStackEnd::kWhole;
}

std::vector<std::string> PerfStacks::warnings() const {
  // By PerfStackEnd, after kWhole.
  constexpr auto kAdvice = std::to_array<std::string_view>({
      "are broken, as in code with no frame pointers; build with -fno-omit-frame-pointer, or "
      "record with --call-graph dwarf",
      "were cut at the kernel's limit of frames; raise kernel.perf_event_max_stack, or record with "
      "--call-graph dwarf",
      "are deeper than the part that perf copied; record with a larger size, up to --call-graph "
      "dwarf,65528",
      "could not be unwound to their end; that needs the build of each binary that was recorded "
      "(see -symbols), with its .eh_frame or .debug_frame",
      "are in code that the recording has no mapping for, as when perf loses records; record with "
      "a larger buffer (-m)",
  });
  // A few break in any recording, as while the program is loaded.
  constexpr int64_t kFewest = 10;
  constexpr double kLeastShare = 0.1;
  const auto total = static_cast<double>(std::accumulate(ends_.begin(), ends_.end(), int64_t{0}));
  std::vector<std::string> warnings;
  for (size_t end = 1; end < ends_.size(); ++end) {
    if (ends_[end] < kFewest) continue;
    const double share = static_cast<double>(ends_[end]) / total;
    if (share < kLeastShare) continue;
    warnings.push_back(fmt::format("{:.0f}% of the call stacks {}", share * 100, kAdvice[end - 1]));
  }
  return warnings;
}

}  // namespace profscope
