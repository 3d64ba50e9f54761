// Addresses in a binary -> functions, files and lines.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/model/strings.h"
#include "symbolize/object/addresses.h"
#include "symbolize/object/symbol_table.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/resolve/symbolize.h"
#include "symbolize/support/tools.h"

namespace profscope {

struct ResolvedFrame {
  StringId function{};  // still mangled
  StringId file{};
  int64_t line = 0;
  int64_t column = 0;
  int64_t start_line = 0;
  bool starts_elsewhere = false;  // in another file, so that `start_line` is 0
};

// The innermost inlined function first. Empty if the address has no name.
using ResolvedFrames = std::vector<ResolvedFrame>;

struct Resolution {
  StringTable strings;                 // of the frames, where each long name comes many times
  std::vector<ResolvedFrames> frames;  // for each address
  std::string tool;                    // what gave the names
  std::vector<BinarySearch::Attempt> failures;
};

// Something must have been located. If a tool is missing or fails, the next one is asked, and in
// the end the symbol table; `fast` goes straight there.
Resolution resolve_addresses(const LocatedBinary& binary, std::span<const BinaryAddress> addresses,
                             const Tools& tools, bool fast);

// The code symbols of the located files.
SymbolTable load_symbols(const LocatedBinary& binary, const Tools& tools);

}  // namespace profscope
