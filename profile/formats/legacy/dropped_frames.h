// The frames of the profiler or allocator itself, which legacy formats leave to the reader to name.
// The sets are those that pprof drops, so that reports agree.
#pragma once

#include "profile/model/profile.h"

namespace profscope {

void drop_signal_handler_frames(Profile& profile);
void drop_allocator_frames(Profile& profile);
void drop_unlock_frames(Profile& profile);

}  // namespace profscope
