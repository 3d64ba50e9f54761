#pragma once

#include <vector>

#include "profile/formats/pprof/batch.h"
#include "profile/formats/read.h"

namespace profscope {

struct RawProfile {
  std::vector<Batch> batches;
  RawStacks stacks;
};

// Joins the batches and resolves their references. Throws on bad data, as wire.h does.
Profile assemble_profile(RawProfile raw, const ReadOptions& options);

}  // namespace profscope
