// What llvm-symbolizer and addr2line print, parsed as it arrives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "symbolize/object/addresses.h"
#include "symbolize/resolve/resolve.h"

namespace profscope {

enum class LineDialect : uint8_t { kLlvmSymbolizer, kAddr2line };

// Appends to `answers` the frames of each address. Both tools echo an address before its answer.
class LineAnswerParser {
 public:
  LineAnswerParser(LineDialect dialect, std::span<const BinaryAddress> addresses,
                   Resolution& answers)
      : dialect_(dialect), addresses_(addresses), answers_(answers) {}

  // The output may end anywhere.
  void feed(std::string_view output);
  // How many answers have begun. The last may be incomplete.
  size_t begun() const { return begun_; }

 private:
  void take_line(std::string_view line);

  LineDialect dialect_;
  std::span<const BinaryAddress> addresses_;
  Resolution& answers_;
  std::string pending_;
  size_t begun_ = 0;
  size_t line_index_ = 0;  // within the answer
};

}  // namespace profscope
