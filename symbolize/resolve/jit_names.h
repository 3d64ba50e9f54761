// Names for code that a JIT compiler made, from the perf-PID.map that it wrote.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "symbolize/resolve/binary_job.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// Whether a mapping has the name that perf gives to anonymous code: "/tmp/perf-977.map".
bool is_jit_map(std::string_view mapped_file);

void name_from_jit_map(std::vector<std::pair<uint64_t, LocationId>> addresses,
                       const SymbolOptions& options, BinaryJob& job);

}  // namespace profscope
