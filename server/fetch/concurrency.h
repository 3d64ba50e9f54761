// Runs many fetches on a few threads. Each task is a fiber, which gives way while it waits.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

#include "profile/base/result.h"
#include "server/load_observer.h"

namespace profscope {

// Calls `task` with each index below `count`, with up to `at_once` calls in progress. A task must
// block only in a fetch or in `rest`, and must not call this function.
void run_concurrently(size_t count, size_t at_once, const std::function<void(size_t)>& task);

// Sleeps while the other tasks run. Fails if the load is cancelled.
Status rest(std::chrono::milliseconds time, const LoadObserver& observer);

}  // namespace profscope
