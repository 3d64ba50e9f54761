// What pprof does to a profile's mappings while it loads.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

// A mapping as the server at `url` has it. Merging may move a mapping to another address.
struct MappingOrigin {
  std::string key;  // the build ID, or failing that the file
  std::string url;
  uint64_t start = 0;
};

// A server that can name the addresses of a mapping, once `shift` is added to them.
struct RemoteMapping {
  MappingId mapping{};
  std::string url;
  uint64_t shift = 0;
};

// Puts all locations in one mapping if there is none, and gives the first a missing build ID.
void ensure_main_mapping(Profile& profile, const std::string& build_id);

// Also names the anonymous mappings after `url`, so that those of two servers do not merge.
std::vector<MappingOrigin> mark_origins(Profile& profile, const std::string& url);

// Finds each merged mapping's server, and takes the URLs out of the file names again.
std::vector<RemoteMapping> resolve_origins(Profile& profile,
                                           const std::vector<MappingOrigin>& origins);

}  // namespace profscope
