// A folder as a source.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "server/load/download.h"
#include "server/load/load.h"

namespace profscope {

// The paths of a folder's profiles, by name, with 2 before 10. Any other location stands for
// itself.
Result<std::vector<std::string>> profiles_at(const std::string& location);

// The request with each folder among its sources and bases replaced by its profiles.
Result<LoadRequest> with_folders_listed(LoadRequest request);

// The folder that holds them all, if they are several files of one folder.
std::string_view common_folder(std::span<const PendingSource> sources);

}  // namespace profscope
