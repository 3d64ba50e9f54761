#pragma once

#include <span>

#include "profile/model/profile.h"
#include "symbolize/resolve/binary_job.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// In call graphs, some versions of `perf script` print offsets in the file and others absolute
// addresses, and the text does not say which. Those of a binary that is not position-independent
// are small either way. This asks the binary which they are, and corrects its mapping.
void settle_perf_addresses(Profile& profile, std::span<const BinaryJob> jobs,
                           const Table<LocationId, uint8_t>& is_caller,
                           const SymbolOptions& options);

}  // namespace profscope
