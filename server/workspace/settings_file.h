// The text of pprof's settings file. An edit keeps all that it does not understand.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/base/parameters.h"
#include "profile/base/result.h"
#include "profile/query/options/options.h"

namespace profscope {

struct SettingsFile {
  std::string path;  // for messages
  std::string text = "{}";
};

struct NamedConfig {
  std::string name;
  std::string query;
};

Result<std::vector<NamedConfig>> configs_in(const SettingsFile& file);

// These return the file's new text.
Result<std::string> with_config(const SettingsFile& file, std::string_view name,
                                const Options& base, const Parameters& parameters);
Result<std::string> without_config(const SettingsFile& file, std::string_view name);
Result<std::string> with_config_renamed(const SettingsFile& file, std::string_view name,
                                        std::string_view new_name);

}  // namespace profscope
