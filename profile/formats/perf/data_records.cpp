#include "profile/formats/perf/data_records.h"

#include <array>
#include <bit>
#include <utility>

#include "profile/base/result.h"

namespace profscope {
namespace {

bool has_bit(uint64_t bits, int bit) { return (bits >> bit & 1) != 0; }

// perf writes the events' names last, so a recording that was cut off has none.
std::string name_by_number(uint32_t type, uint64_t config) {
  constexpr auto kHardware = std::to_array(
      {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses"});
  constexpr auto kSoftware =
      std::to_array({"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                     "minor-faults", "major-faults"});
  if (type == 0 && config < kHardware.size()) return kHardware[config];
  if (type == 1 && config < kSoftware.size()) return kSoftware[config];
  return fmt::format("event-{}-{:#x}", type, config);
}

void parse_counters(PerfFields& fields, uint64_t format, std::vector<PerfSample::Counter>& out) {
  enum Bit : uint8_t { kTimeEnabled, kTimeRunning, kId, kGroup, kLostCount };
  const int times = int{has_bit(format, kTimeEnabled)} + int{has_bit(format, kTimeRunning)};
  const bool is_group = has_bit(format, kGroup);
  const uint64_t count = is_group ? fields.u64() : 1;
  if (is_group) fields.words(times);
  for (uint64_t index = 0; index < count && fields.is_whole(); ++index) {
    const uint64_t total = fields.u64();
    if (!is_group) fields.words(times);
    if (has_bit(format, kId)) out.push_back({fields.u64(), total});
    if (has_bit(format, kLostCount)) fields.u64();
  }
}

void skip_branches(PerfFields& fields, uint64_t format) {
  enum Bit : uint8_t { kHardwareIndex = 17, kBranchCounters = 19 };
  constexpr size_t kBranchSize = 24;
  const uint64_t count = fields.u64();
  if (has_bit(format, kHardwareIndex)) fields.u64();
  fields.bytes(count, kBranchSize);
  if (has_bit(format, kBranchCounters)) fields.words(count);
}

// How many of the `wanted` fields the event's records have. Each is one word.
size_t count_fields(const PerfEvent& event, uint64_t wanted) {
  return static_cast<size_t>(std::popcount(event.fields & wanted));
}

std::optional<uint64_t> word_at(std::string_view bytes, size_t index) {
  PerfFields fields(bytes);
  fields.words(index);
  const uint64_t word = fields.u64();
  return fields.is_whole() ? std::optional(word) : std::nullopt;
}

}  // namespace

std::string perf_build_id(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return text;
}

// Fields are only ever added at the end, and those that an older perf left out are zero.
PerfEvent PerfEvent::parse(std::string_view attributes) {
  enum Flag : uint8_t { kInherit = 1, kSampleIdAll = 18, kNoUserChain = 22, kDeferChain = 38 };
  constexpr int kCallStackBranches = 11;
  constexpr size_t kKernelsLongestChain = 127;
  PerfFields in(attributes);
  PerfEvent event;
  const uint32_t type = in.u32();
  in.u32();  // size
  event.name = name_by_number(type, in.u64());
  event.fixed_period = in.u64();
  event.fields = in.u64();
  event.counter_format = in.u64();
  const uint64_t flags = in.u64();
  in.words(3);  // wake-ups and breakpoints
  event.branch_format = in.u64();
  event.user_registers = in.u64();
  event.stack_copy_size = in.u32();
  in.bytes(16);  // the clock, the interrupt's registers, the trace buffer
  event.longest_chain = in.u16();
  if (event.longest_chain == 0) event.longest_chain = kKernelsLongestChain;
  event.is_inherited = has_bit(flags, kInherit);
  event.tags_all_records = has_bit(flags, kSampleIdAll);
  event.has_user_chains = event.has(kCallChain) && !has_bit(flags, kNoUserChain);
  event.has_lbr_stacks = has_bit(event.branch_format, kCallStackBranches);
  event.has_deferred_chains = has_bit(flags, kDeferChain);
  return event;
}

bool PerfSample::parse(const PerfRecord& record, const PerfEvent& event) {
  using enum PerfEvent::Field;
  PerfFields in(record.body);
  mode = record.mode();
  if (event.has(kIdentifier)) in.u64();
  ip = event.has(kIp) ? in.u64() : 0;
  pid = event.has(kThread) ? static_cast<int32_t>(in.u32()) : -1;
  tid = event.has(kThread) ? static_cast<int32_t>(in.u32()) : -1;
  for (const PerfEvent::Field unused : {kTime, kDataAddress, kId, kStreamId}) {
    if (event.has(unused)) in.u64();
  }
  cpu = event.has(kCpu) ? std::optional(PerfFields(in.words(1)).u32()) : std::nullopt;
  period = event.has(kPeriod) ? in.u64() : event.fixed_period;
  counters.clear();
  if (event.has(kCounters)) parse_counters(in, event.counter_format, counters);
  chain = event.has(kCallChain) ? in.words(in.u64()) : "";
  if (event.has(kRaw)) in.bytes(in.u32());
  if (event.has(kBranches)) skip_branches(in, event.branch_format);

  // The ABI is 0 in a kernel thread, which has no such registers.
  const uint64_t abi = event.has(kUserRegisters) ? in.u64() : 0;
  is_32_bit = abi == 1;
  registers = abi != 0 ? in.words(std::popcount(event.user_registers)) : "";
  stack = event.has(kUserStack) ? in.bytes(in.u64()) : "";
  if (!stack.empty()) stack = stack.substr(0, in.u64());
  return in.is_whole();
}

void PerfEvents::add(PerfEvent event, std::string_view ids) {
  for (PerfFields in(ids); !in.at_end();) {
    const uint64_t id = in.u64();
    const auto has_id = [&](uint32_t row) { return ids_[row].first == id; };
    id_index_.find_or_add(hash_fields(id), has_id, [&] {
      ids_.emplace_back(id, events_.size());
      return static_cast<uint32_t>(ids_.size() - 1);
    });
  }
  events_.push_back(std::move(event));
}

void PerfEvents::rename(uint64_t id, std::string_view name) {
  const std::optional<size_t> index = with_id(id);
  if (index && !name.empty()) events_[*index].name = name;
}

std::optional<size_t> PerfEvents::with_id(uint64_t id) const {
  // The records that perf makes up, for what ran before it started, have the ID 0.
  if (events_.size() == 1 || (id == 0 && !events_.empty())) return 0;
  const uint32_t row =
      id_index_.find(hash_fields(id), [&](uint32_t at) { return ids_[at].first == id; });
  return row == kNone<uint32_t> ? std::nullopt : std::optional(ids_[row].second);
}

// perf sees to it that the ID is in the same place for all events.
std::optional<size_t> PerfEvents::of_sample(const PerfRecord& record) const {
  using enum PerfEvent::Field;
  if (events_.size() <= 1) return with_id(0);
  const PerfEvent& first = events_.front();
  if (!first.has(kIdentifier) && !first.has(kId)) return std::nullopt;
  const size_t place =
      first.has(kIdentifier) ? 0 : count_fields(first, kIp | kThread | kTime | kDataAddress);
  const std::optional<uint64_t> id = word_at(record.body, place);
  return id ? with_id(*id) : std::nullopt;
}

std::optional<uint64_t> PerfEvents::survey(const PerfRecord& record) {
  using enum PerfEvent::Field;
  if (record.type == PerfRecord::kSample) {
    const std::optional<size_t> index = of_sample(record);
    if (!index) return std::nullopt;
    PerfEvent& event = events_[*index];
    event.has_samples = true;
    if (!event.has(kTime)) return std::nullopt;
    return word_at(record.body,
                   int{event.has(kIdentifier)} + int{event.has(kIp)} + int{event.has(kThread)});
  }
  if (events_.empty()) return std::nullopt;
  const size_t last = record.body.size() / sizeof(uint64_t) - 1;
  const uint64_t id = events_.front().has(kIdentifier) ? word_at(record.body, last).value_or(0) : 0;
  const PerfEvent& event = events_[with_id(id).value_or(0)];
  if (!event.tags_all_records || !event.has(kTime)) return std::nullopt;
  return word_at(record.body, last - count_fields(event, kId | kStreamId | kCpu | kIdentifier));
}

}  // namespace profscope
