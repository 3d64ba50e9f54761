#include "profile/formats/perf/data_unwinder.h"

#include <array>
#include <bit>
#include <span>

namespace profscope {

struct PerfUnwinder::Registers {
  std::span<const uint8_t> in_perf;  // perf's number for each of DWARF's
  uint8_t pc_in_perf;
  size_t stack_pointer;
  size_t frame_pointer;
  size_t return_address;
  size_t word_size;
  uint64_t address_mask;  // Arm signs a return address in its top bits
};

namespace {

constexpr auto kX64InPerf =
    std::to_array<uint8_t>({0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8});
constexpr auto kX86InPerf = std::to_array<uint8_t>({0, 2, 3, 1, 7, 6, 4, 5, 8});
constexpr auto kArm64InPerf = [] {
  std::array<uint8_t, 32> same{};
  for (size_t number = 0; number < same.size(); ++number) {
    same[number] = static_cast<uint8_t>(number);
  }
  return same;
}();

const PerfUnwinder::Registers* registers_of(std::string_view architecture, bool is_32_bit) {
  static constexpr PerfUnwinder::Registers kX64{kX64InPerf, 8, 7, 6, 16, 8, UINT64_MAX};
  static constexpr PerfUnwinder::Registers kX86{kX86InPerf, 8, 4, 5, 8, 4, UINT32_MAX};
  static constexpr PerfUnwinder::Registers kArm64{kArm64InPerf,    32, 31, 29, 30, 8,
                                                  UINT64_MAX >> 16};
  if (architecture == "x86_64" || architecture == "i686") return is_32_bit ? &kX86 : &kX64;
  return architecture == "aarch64" && !is_32_bit ? &kArm64 : nullptr;
}

// 0 if it was not recorded.
uint64_t sampled_register(const PerfSample& sample, const PerfEvent& event, uint8_t number) {
  const uint64_t bit = uint64_t{1} << number;
  PerfFields in(sample.registers);
  in.words(std::popcount(event.user_registers & (bit - 1)));
  return (event.user_registers & bit) != 0 ? in.u64() : 0;
}

// Changes `state` to the caller's. False if the return address cannot be had.
bool restore_registers(const UnwindRule& rule, uint64_t frame_address, FrameState& state) {
  auto restored = state.registers;
  for (const auto& [number, expression] : rule.saved) {
    const std::optional<uint64_t> value = expression.evaluate(state, frame_address);
    // A register that an epilogue has popped lies below the copy, and has its value again.
    if (value) restored[number] = *value;
    if (!value && number == rule.return_address) return false;
  }
  state.registers = restored;
  return true;
}

}  // namespace

bool PerfUnwinder::knows(std::string_view architecture) {
  return registers_of(architecture, false) != nullptr;
}

PerfStackEnd PerfUnwinder::unwind(const PerfSample& sample, const PerfEvent& event,
                                  std::vector<LocationId>& stack) {
  using enum PerfStackEnd;
  const Registers* const registers = registers_of(architecture_, sample.is_32_bit);
  if (registers == nullptr) return kNoUnwindRule;
  FrameState state{.word_size = registers->word_size, .stack = sample.stack};
  for (size_t number = 0; number < registers->in_perf.size(); ++number) {
    state.registers[number] = sampled_register(sample, event, registers->in_perf[number]);
  }
  uint64_t& stack_pointer = state.registers[registers->stack_pointer];
  state.stack_start = stack_pointer;
  const PerfMemory::Process& process = memory_.process(sample.pid);
  uint64_t address = sampled_register(sample, event, registers->pc_in_perf);

  // Each frame but the first takes at least a word of the stack.
  for (size_t depth = 0; depth <= state.stack.size() / state.word_size + 1; ++depth) {
    const PerfPlace place = memory_.place(process, address);
    if (place.kind == PerfPlace::Kind::kUnmapped) break;
    stack.push_back(place.location);
    const auto& [rule, is_guess] = step_from(place.location, *registers);
    if (!rule) break;
    if (rule->is_outermost || (is_guess && state.registers[registers->frame_pointer] == 0)) {
      return kWhole;
    }
    const std::optional<uint64_t> frame_address = rule->frame_address.evaluate(state, 0);
    if (!frame_address || (*frame_address <= stack_pointer && depth > 0 && !rule->is_signal)) break;
    if (!restore_registers(*rule, *frame_address, state)) {
      return is_guess ? kNoUnwindRule : kEndOfStackCopy;
    }
    stack_pointer = *frame_address;
    const uint64_t return_address = state.registers[rule->return_address] & registers->address_mask;
    if (return_address == 0) return kWhole;
    address = return_address - (rule->is_signal ? 0 : 1);
  }
  return kNoUnwindRule;
}

const PerfUnwinder::Step& PerfUnwinder::step_from(LocationId id, const Registers& registers) {
  const auto [entry, is_new] = steps_.try_emplace(id);
  Step& step = entry->second;
  if (!is_new) return step;

  const Location& location = profile_.locations[id];
  const Mapping& mapping = profile_.mappings[location.mapping];
  const std::string_view path = profile_.text(mapping.file);
  const std::pair key(mapping.file, mapping.build_id);
  if (!binaries_.contains(key)) {
    std::vector<std::span<char>> files;
    if (host_ != nullptr) files = host_->binary_files(path, profile_.text(mapping.build_id));
    binaries_.try_emplace(key, files);
  }
  CallFrames& binary = binaries_.at(key);
  step.rule = binary.rule_at(location.address - mapping.start + mapping.offset);

  // Compiled code whose binary is missing gets no guess: that would leave out callers unnoticed.
  const bool is_in_no_file = path.ends_with(".map") || path.starts_with('[');
  if (!step.rule && (binary.has_binary() || is_in_no_file)) {
    step = {UnwindRule::by_frame_pointer(registers.frame_pointer, registers.return_address,
                                         registers.word_size),
            true};
  }
  return step;
}

}  // namespace profscope
