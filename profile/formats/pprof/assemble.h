#pragma once

#include <vector>

#include "profile/formats/pprof/batch.h"
#include "profile/formats/read.h"

namespace profscope {

// Joins the batches and resolves their references. Throws on bad data, as wire.h does.
Profile assemble_profile(std::vector<Batch> batches, const ReadOptions& options);

}  // namespace profscope
