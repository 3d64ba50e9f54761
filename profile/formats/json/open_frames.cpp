#include "profile/formats/json/open_frames.h"

namespace profscope {

void OpenFrames::open(LocationId frame) {
  innermost_ = tree_.child(innermost_, frame);
  ++counts_[frame];
}

Status OpenFrames::close(LocationId frame) {
  if (const auto early = closed_early_.find(frame); early != closed_early_.end()) {
    closed_early_.erase(early);
    return {};
  }
  if (counts_[frame] == 0) return fail("it closes a frame that is not open");
  const bool is_innermost = tree_.frame(innermost_) == frame;
  while (tree_.frame(innermost_) != frame) closed_early_.insert(pop());
  pop();
  return is_innermost ? Status() : fail("it closes a frame that is not the innermost open one");
}

void OpenFrames::time_has_passed() {
  // Unlike clear(), this takes no time for the buckets that one deep stack once needed.
  closed_early_.erase(closed_early_.begin(), closed_early_.end());
}

LocationId OpenFrames::pop() {
  const LocationId frame = tree_.frame(innermost_);
  innermost_ = tree_.parent(innermost_);
  --counts_[frame];
  return frame;
}

}  // namespace profscope
