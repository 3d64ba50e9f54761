// The table from which a Go program prints its own tracebacks, known as pclntab or .gopclntab. It
// has names, lines and inlined calls, and stays in a binary that was built with "-s -w".
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "symbolize/object/loaded_image.h"
#include "symbolize/object/symbol_table.h"

namespace profscope {

struct GoFrame {
  std::string_view function;
  std::string_view file;
  int64_t line = 0;
  int64_t start_line = 0;  // 0 before Go 1.20
};

// Of Go 1.18 and later.
class GoTable {
 public:
  // The image's bytes must outlive the table.
  static Result<GoTable> find(LoadedImage image);

  // The innermost inlined function first. None if the address is not in Go code.
  std::vector<GoFrame> frames_at(uint64_t address) const;
  std::vector<Symbol> symbols() const;

 private:
  struct Routine;
  struct InlinedCall;

  GoTable(LoadedImage image, uint64_t module);
  uint64_t entry_of(uint64_t index) const { return functions_.little(index * 8, 4); }
  Routine routine(uint64_t index) const;
  int64_t value_at(uint64_t program, uint64_t offset) const;
  InlinedCall inlined_call(const Routine& routine, uint64_t index) const;
  std::string_view file_at(const Routine& routine, uint64_t offset) const;
  bool inlined_calls_are_plausible() const;
  void find_function_data(uint64_t module);

  LoadedImage image_;
  bool has_start_lines_ = false;
  uint64_t instruction_size_ = 1;  // of the shortest instruction
  uint64_t text_ = 0;              // the address that functions' entries count from
  uint64_t function_count_ = 0;
  HeaderFields names_;
  HeaderFields unit_files_;  // for each compilation unit, offsets into `files_`
  HeaderFields files_;
  HeaderFields programs_;       // each gives a value, such as the line, for a function's addresses
  HeaderFields functions_;      // pairs of an entry and the offset of a record, then the records
  HeaderFields function_data_;  // holds the inlined calls; empty if it was not found
};

}  // namespace profscope
