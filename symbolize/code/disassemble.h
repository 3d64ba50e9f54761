// Machine code as text, from llvm-objdump or objdump.
#pragma once

#include <span>

#include "profile/base/result.h"
#include "profile/query/options/code_provider.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/support/tools.h"

namespace profscope {

// Gives the routines, which are in address order, their instructions and those their source
// positions. The binary must have its code.
Status disassemble(const LocatedBinary& binary, const Tools& tools, AssemblySyntax syntax,
                   std::span<Routine> routines);

}  // namespace profscope
