#pragma once

#include <span>

#include "symbolize/resolve/resolve.h"

namespace profscope {

// Fills in, from a Go binary's own table, the addresses that have no line yet. `resolution` has an
// entry for each address.
void add_go_lines(const LocatedBinary& binary, std::span<const BinaryAddress> addresses,
                  Resolution& resolution);

}  // namespace profscope
