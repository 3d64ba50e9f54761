// What the user named -> the profiles that it stands for: a file, an upload, a folder's files, a
// URL's reply, or the parts of a store's answer.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "server/load/load.h"
#include "server/load/profile_source.h"

namespace profscope {

struct OpenSources {
  std::vector<std::unique_ptr<ProfileSource>> all;
  size_t first_base = 0;  // in `all`
  std::vector<std::string> notes{};

  SourceSpan sources() const { return SourceSpan(all).first(first_base); }
  SourceSpan bases() const { return SourceSpan(all).subspan(first_base); }
};

// Fetches all that is remote. A source that could not be fetched says so when it is read.
Result<OpenSources> open_sources(const LoadRequest& request, const LoadObserver& observer);

}  // namespace profscope
