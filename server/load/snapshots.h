// -snapshots: saved profiles as the censuses of a series.
#pragma once

#include "profile/base/result.h"
#include "server/load/merge_sources.h"

namespace profscope {

Result<MergedSources> merge_snapshots(SourceSpan sources, const Flags& flags,
                                      const LoadObserver& observer);

}  // namespace profscope
