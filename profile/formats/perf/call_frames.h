// A binary's call frame information, as elfutils' libdw reads it from .eh_frame or .debug_frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace profscope {

// The registers of one frame, by their DWARF numbers, and the copy of the stack.
struct FrameState {
  static constexpr size_t kRegisters = 32;

  std::optional<uint64_t> read(uint64_t address) const;

  std::array<uint64_t, kRegisters> registers{};
  size_t word_size = 8;
  uint64_t stack_start = 0;
  std::string_view stack;
};

struct DwarfExpression {
  struct Operation {
    uint8_t code = 0;
    uint64_t first = 0;
    uint64_t second = 0;
  };

  // Nothing if it reads outside the copy of the stack, or is not one that compilers write.
  std::optional<uint64_t> evaluate(const FrameState& state, uint64_t frame_address) const;

  std::vector<Operation> operations;
};

// How to get from the registers at one instruction to those of the caller.
struct UnwindRule {
  struct Saved {
    size_t number = 0;
    DwarfExpression value;
  };

  // For code that keeps the caller's frame pointer, and above it the return address, at its own.
  static UnwindRule by_frame_pointer(size_t frame_pointer, size_t return_address, size_t word_size);

  DwarfExpression frame_address;  // the caller's stack pointer
  std::vector<Saved> saved;       // the other registers keep their values
  size_t return_address = 0;      // the register that then holds it
  bool is_outermost = false;
  bool is_signal = false;  // the caller was interrupted, and made no call
};

class CallFrames {
 public:
  // `files` are an ELF binary and perhaps its debug file, and must outlive this.
  explicit CallFrames(std::span<const std::span<char>> files);
  ~CallFrames();

  bool has_binary() const { return !files_.empty(); }
  std::optional<UnwindRule> rule_at(uint64_t file_offset);

 private:
  class File;
  std::vector<std::unique_ptr<File>> files_;
};

}  // namespace profscope
