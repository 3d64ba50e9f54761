#include "server/live/live.h"

#include <string_view>

#include "server/fetch/fetch.h"

namespace profscope {

Status check_live_request(const LoadRequest& request) {
  const Flags& flags = request.flags;
  const int modes = int{flags.follow} + int{!flags.every.empty()} + int{flags.snapshots};
  if (modes == 0) return {};
  if (modes > 1) return fail("only one of -follow, -every and -snapshots can be given");
  const std::string_view flag = flags.follow ? "follow" : flags.snapshots ? "snapshots" : "every";
  if (!flags.base.empty() || !flags.diff_base.empty()) {
    return fail("-{} takes no base profile; -base_census compares two censuses", flag);
  }
  if (flags.follow && request.sources.size() != 1) return fail("-follow watches one file");
  for (const Source& source : request.sources) {
    if (flags.follow && source_url(source.location)) {
      return fail("-follow watches a file; -every=10s fetches a URL again and again");
    }
    if (!flags.every.empty() && source.location == "-") {
      return fail("-every cannot read standard input again; -follow reads it as it comes");
    }
  }
  return {};
}

Status watch_profile(const LoadRequest& request, const LoadObserver& observer,
                     const Publisher& publish) {
  TRY(check_live_request(request));
  return (request.flags.follow ? follow_file : load_repeatedly)(request, observer, publish);
}

}  // namespace profscope
