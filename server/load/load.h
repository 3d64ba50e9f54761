// Sources -> one symbolized profile.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/query.h"
#include "server/flags.h"
#include "server/load_observer.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// What the user named. open_sources.h turns it into the profiles that it stands for.
struct Source {
  std::string location;                          // a path, a URL, a store's URL, or "-"
  std::shared_ptr<const std::string> content{};  // an upload; `location` is then only its name
};

struct LoadRequest {
  std::vector<Source> sources;
  Flags flags;  // its `base` and `diff_base` are loaded too
  bool normalize = false;
  bool save_fetched = true;  // keep a copy of what was fetched under PPROF_TMPDIR
};

// The request for the sources of the command line.
LoadRequest request_for(const Invocation& invocation);

// Fails if -follow, -every or -snapshots does not go with the other flags and the sources.
Status check_series_request(const LoadRequest& request);

struct LoadedProfile {
  std::shared_ptr<const Profile> profile;  // its notes name the sources that failed
  std::string name;                        // for headers; never holds credentials
  SymbolSearches symbols{};
  // Source text that came with it: from a saved page, or the demo's.
  std::shared_ptr<CodeProvider> bundled_code{};
  size_t source_count = 1;
  // Under -normalize with -diff_base, what pprof's own reports are made of.
  std::shared_ptr<const Profile> normalized_by_sample{};
  std::chrono::system_clock::time_point loaded_at = std::chrono::system_clock::now();
};

Result<LoadedProfile> load_profile(const LoadRequest& request, const LoadObserver& observer = {});

// Where queries on it get source and assembly: its bundled code, or else this machine.
Result<std::shared_ptr<CodeProvider>> code_for(const LoadedProfile& loaded, const Flags& flags,
                                               const Options& options);

}  // namespace profscope
