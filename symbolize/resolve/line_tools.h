// llvm-symbolizer and addr2line: one child answers all the addresses of a binary.
#pragma once

#include <span>
#include <string>

#include "profile/base/result.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/resolve/resolve.h"

namespace profscope {

// Appends to `answers` the frames of each address, or as many as came before the tool failed. What
// it does not know is left empty.
using LineTool = Status(const std::string& program, const LocatedBinary& binary,
                        std::span<const BinaryAddress> addresses, Resolution& answers);

LineTool ask_llvm_symbolizer;
LineTool ask_addr2line;

}  // namespace profscope
