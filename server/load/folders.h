// A folder as a source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "server/load/profile_source.h"

namespace profscope {

// The paths of a folder's profiles, by name, with 2 before 10. Any other location stands for
// itself.
Result<std::vector<std::string>> profiles_at(const std::string& location);

// The folder that holds them all, if they are several files of one folder.
std::string_view common_folder(SourceSpan sources);

}  // namespace profscope
