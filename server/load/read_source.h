// One source's bytes -> its profile, as the file has it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "profile/base/result.h"
#include "profile/formats/read.h"
#include "profile/model/profile.h"
#include "profile/query/options/query.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

struct SourceProfile {
  Profile profile;
  std::shared_ptr<CodeProvider> bundled_code{};
};

std::string name_in_messages(const Source& source);
// The result refers to both arguments.
ReadOptions read_options_for(const Source& source, const Flags& flags);

// Reads the source's content if it has any, and otherwise its file. An error begins with the
// source's location.
Result<SourceProfile> read_source(const Source& source, const Flags& flags,
                                  const LoadObserver& observer);

}  // namespace profscope
