// The headers of macOS and Windows binaries. Everything deeper is left to LLVM's tools.
#pragma once

#include <string_view>

#include "profile/base/result.h"
#include "symbolize/object/object_file.h"

namespace profscope {

bool is_mach_o(std::string_view bytes);
// Of a universal file, the architecture with `build_id`, or else the first.
Result<ObjectFile> read_mach_o(std::string_view bytes, std::string_view build_id);

Result<ObjectFile> read_pe(std::string_view bytes);

}  // namespace profscope
