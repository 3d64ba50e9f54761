// Named configurations, kept in pprof's settings file so that both programs see them.
#pragma once

#include <string_view>
#include <vector>

#include "profile/base/parameters.h"
#include "profile/base/result.h"
#include "profile/query/options/options.h"
#include "server/workspace/settings_file.h"

namespace profscope {

Result<std::vector<NamedConfig>> read_configs();

// Saves `parameters` as set over `base`, in place of any configuration of that name.
Status save_config(std::string_view name, const Options& base, const Parameters& parameters);

Status delete_config(std::string_view name);

// Fails if the new name is taken.
Status rename_config(std::string_view name, std::string_view new_name);

}  // namespace profscope
