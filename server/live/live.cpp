#include "server/live/live.h"

namespace profscope {

Status watch_profile(const LoadRequest& request, const LoadObserver& observer,
                     const Publisher& publish, LiveReporter& reporter) {
  TRY(check_series_request(request));
  return (request.flags.follow ? follow_file : load_repeatedly)(request, observer, publish,
                                                                reporter);
}

}  // namespace profscope
