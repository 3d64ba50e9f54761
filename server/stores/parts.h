// A store's URL -> its profile, in as many parts as by= and step= ask for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/formats/read.h"
#include "profile/model/profile.h"
#include "server/flags.h"
#include "server/load_observer.h"
#include "server/stores/store_url.h"

namespace profscope {

struct StorePart {
  std::string name;  // pod="a", the start of a step, or both; empty if the query is not split
  Window window;
  Profile profile{};
};

struct StoreParts {
  std::vector<StorePart> parts{};  // in order of time, and then of label; none is empty
  std::vector<std::string> notes{};
};

// Fails if any request does, or if there is no sample at all. The error does not name the store.
Result<StoreParts> fetch_parts(const StoreUrl& url, const Flags& flags, const ReadOptions& options,
                               const LoadObserver& observer);

// Scales a part to what a window of `length` would hold at the same rate.
Status scale_to_length(Profile& part, int64_t own_length, int64_t length);

}  // namespace profscope
