// Which file each mapping is named from, and what the user is told about that choice.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "profile/model/profile.h"
#include "symbolize/resolve/resolve.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// The work on one file, which may be mapped several times.
struct BinaryJob {
  std::vector<MappingId> mappings;
  std::string argument;
  BinarySearch search;
  std::vector<std::pair<LocationId, size_t>> named;  // and its index in `frames`
  std::vector<ResolvedFrames> frames;
  StringTable strings;  // of the frames
};

std::vector<BinaryJob> plan_jobs(const Profile& profile, const SymbolOptions& options);

// Adds notes to the profile, once the job has run.
void report_on_job(BinaryJob& job, bool is_forced, Profile& profile);

}  // namespace profscope
