// The stubs through which a binary calls shared libraries have no symbols. perf names each after
// the function that it leads to: "memcpy@plt".
#pragma once

#include <span>
#include <string>

#include "symbolize/object/addresses.h"
#include "symbolize/resolve/resolve.h"

namespace profscope {

// Names those of the sorted addresses that are in a stub of the ELF file at `path`.
void name_plt_stubs(const std::string& path, std::span<const BinaryAddress> addresses,
                    Resolution& resolution);

}  // namespace profscope
