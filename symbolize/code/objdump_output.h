// What llvm-objdump and objdump print.
#pragma once

#include <span>
#include <string_view>

#include "profile/query/options/code_provider.h"

namespace profscope {

// Appends each instruction to the routine that holds it. The routines are in address order.
void parse_objdump_output(std::string_view output, std::span<Routine> routines);

}  // namespace profscope
