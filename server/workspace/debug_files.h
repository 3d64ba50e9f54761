// Symbolizing an open profile again, with files that the user has added.
#pragma once

#include <string>
#include <vector>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

Result<LoadedProfile> with_debug_files(LoadedProfile loaded, const std::vector<std::string>& files,
                                       const Flags& flags);

// The error says why no mapping took the file.
Status check_debug_file_used(const SymbolSearches& searches, const std::string& path);

}  // namespace profscope
