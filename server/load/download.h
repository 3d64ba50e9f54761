// Fetches the sources that are URLs, many at once.
#pragma once

#include <span>
#include <string>

#include "profile/base/result.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

struct PendingSource {
  Source source;      // once fetched: the body, under a name without credentials
  std::string url{};  // empty unless it is remote
  Status fetched{};
  std::string trial{};  // under -runs, the name of its run: unique on its side
};

void download_sources(std::span<PendingSource> sources, const Flags& flags,
                      const LoadObserver& observer);

}  // namespace profscope
