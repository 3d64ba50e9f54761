#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

struct SavedPage {
  std::string html;
  std::vector<std::string> source_files;  // those that went in
};

struct ProfileToSave {
  const LoadedProfile& loaded;
  Query query;
};

// One HTML file. It opens on the first profile and on `fragment` ("/top?f=parse"), or if that is
// empty, on the first screen with the query's options.
Result<SavedPage> export_page(std::span<const ProfileToSave> profiles, const Flags& flags,
                              std::string_view fragment = {});

}  // namespace profscope
