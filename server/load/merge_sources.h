// Reads sources in parallel and merges them in order.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "server/load/mappings.h"
#include "server/load/profile_source.h"

namespace profscope {

// Begins the error for sources that could be read, but do not add up.
inline constexpr std::string_view kCannotMerge = "cannot merge";

struct MergedSources {
  Profile profile;  // its notes name the sources that failed
  std::vector<MappingOrigin> origins{};
  std::shared_ptr<CodeProvider> bundled_code{};
  size_t count = 0;  // of those that worked
};

// Fails if every source does, or under -strict any. `role` is "source" or "base".
Result<MergedSources> merge_sources(SourceSpan sources, std::string_view role, const Flags& flags,
                                    const LoadObserver& observer);

}  // namespace profscope
