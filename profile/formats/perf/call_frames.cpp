#include "profile/formats/perf/call_frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdlib>
#include <cstring>
#include <utility>

namespace profscope {
namespace {

std::optional<uint64_t> combine_operands(uint8_t code, uint64_t left, uint64_t right) {
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right & 63);
    case DW_OP_ge:
      return uint64_t{static_cast<int64_t>(left) >= static_cast<int64_t>(right)};
    default:
      return std::nullopt;
  }
}

// Spells each constant as DW_OP_constu and each register as DW_OP_bregx.
DwarfExpression expression_of(std::span<const Dwarf_Op> operations) {
  DwarfExpression expression;
  for (const Dwarf_Op& operation : operations) {
    const uint8_t code = operation.atom;
    DwarfExpression::Operation plain{code, operation.number, operation.number2};
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      plain = {DW_OP_constu, uint64_t{code} - DW_OP_lit0};
    } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
      plain.code = DW_OP_constu;
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      plain = {DW_OP_bregx, uint64_t{code} - DW_OP_breg0, operation.number};
    } else if (code == DW_OP_regx) {
      plain = {DW_OP_bregx, operation.number};
    }
    if (code != DW_OP_stack_value) expression.operations.push_back(plain);
  }
  return expression;
}

std::optional<UnwindRule> rule_of(Dwarf_Frame* frame) {
  UnwindRule rule;
  rule.return_address = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal);
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (rule.return_address >= FrameState::kRegisters ||
      dwarf_frame_cfa(frame, &operations, &count) != 0) {
    return std::nullopt;
  }
  rule.frame_address = expression_of({operations, count});
  for (size_t number = 0; number < FrameState::kRegisters; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &operations, &count) !=
        0) {
      return std::nullopt;
    }
    // With no operations, null means that the register is unchanged, and otherwise it is undefined.
    if (number == rule.return_address) rule.is_outermost = count == 0 && operations != nullptr;
    if (count == 0) continue;
    DwarfExpression value = expression_of({operations, count});
    const uint8_t last = operations[count - 1].atom;
    if (last != DW_OP_stack_value && last != DW_OP_regx) value.operations.push_back({DW_OP_deref});
    rule.saved.push_back({number, std::move(value)});
  }
  return rule;
}

}  // namespace

std::optional<uint64_t> FrameState::read(uint64_t address) const {
  const uint64_t offset = address - stack_start;
  if (offset > stack.size() || stack.size() - offset < word_size) return std::nullopt;
  uint64_t word = 0;
  std::memcpy(&word, stack.data() + offset, word_size);
  return word;
}

std::optional<uint64_t> DwarfExpression::evaluate(const FrameState& state,
                                                  uint64_t frame_address) const {
  std::array<uint64_t, 8> stack{};
  size_t depth = 0;
  for (const auto& [code, first, second] : operations) {
    std::optional<uint64_t> result;
    if (code == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (code == DW_OP_constu) {
      result = first;
    } else if (code == DW_OP_bregx) {
      if (first < FrameState::kRegisters) result = state.registers[first] + second;
    } else if (code == DW_OP_plus_uconst && depth >= 1) {
      result = stack[--depth] + first;
    } else if (code == DW_OP_deref && depth >= 1) {
      result = state.read(stack[--depth]);
    } else if (depth >= 2) {
      depth -= 2;
      result = combine_operands(code, stack[depth], stack[depth + 1]);
    }
    if (!result || depth == stack.size()) return std::nullopt;
    stack[depth++] = *result;
  }
  return depth > 0 ? std::optional(stack[depth - 1]) : std::nullopt;
}

UnwindRule UnwindRule::by_frame_pointer(size_t frame_pointer, size_t return_address,
                                        size_t word_size) {
  const auto word_at = [&](uint64_t offset) {
    return DwarfExpression{{{DW_OP_bregx, frame_pointer, offset}, {DW_OP_deref}}};
  };
  return {.frame_address = {{{DW_OP_bregx, frame_pointer, 2 * word_size}}},
          .saved = {{frame_pointer, word_at(0)}, {return_address, word_at(word_size)}},
          .return_address = return_address};
}

class CallFrames::File {
 public:
  explicit File(std::span<char> bytes)
      : elf_(elf_memory(bytes.data(), bytes.size())), eh_frame_(dwarf_getcfi_elf(elf_)) {}
  File(const File&) = delete;
  ~File() {
    dwarf_end(dwarf_);
    dwarf_cfi_end(eh_frame_);
    elf_end(elf_);
  }

  std::optional<uint64_t> address_of(uint64_t offset) const {
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(elf_, index, &segment) != nullptr; ++index) {
      if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
        return offset - segment.p_offset + segment.p_vaddr;
      }
    }
    return std::nullopt;
  }

  std::optional<UnwindRule> rule_at(uint64_t address) {
    if (std::optional<UnwindRule> rule = rule_in(eh_frame_, address)) return rule;
    // Only now, since it decompresses all of the debug information.
    if (!std::exchange(has_tried_dwarf_, true)) {
      dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
    }
    return rule_in(dwarf_getcfi(dwarf_), address);
  }

 private:
  static std::optional<UnwindRule> rule_in(Dwarf_CFI* table, uint64_t address) {
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, std::free);
    return rule_of(frame);
  }

  Elf* elf_;
  Dwarf_CFI* eh_frame_;
  Dwarf* dwarf_ = nullptr;
  bool has_tried_dwarf_ = false;
};

CallFrames::CallFrames(std::span<const std::span<char>> files) {
  static const bool usable = elf_version(EV_CURRENT) != EV_NONE;
  for (const std::span<char> bytes : files) {
    if (usable) files_.push_back(std::make_unique<File>(bytes));
  }
}

CallFrames::~CallFrames() = default;

std::optional<UnwindRule> CallFrames::rule_at(uint64_t file_offset) {
  const std::optional<uint64_t> address =
      has_binary() ? files_.front()->address_of(file_offset) : std::nullopt;
  if (!address) return std::nullopt;
  for (const std::unique_ptr<File>& file : files_) {
    if (std::optional<UnwindRule> rule = file->rule_at(*address)) return rule;
  }
  return std::nullopt;
}

}  // namespace profscope
