#include "profile/formats/json/open_frames.h"

namespace profscope {

void OpenFrames::open(LocationId frame) {
  stack_.push_back(frame);
  ++counts_[frame];
}

Status OpenFrames::close(LocationId frame) {
  if (const auto early = closed_early_.find(frame); early != closed_early_.end()) {
    closed_early_.erase(early);
    return {};
  }
  if (counts_[frame] == 0) return fail("it closes a frame that is not open");
  const bool is_innermost = stack_.back() == frame;
  while (stack_.back() != frame) closed_early_.insert(pop());
  pop();
  return is_innermost ? Status() : fail("it closes a frame that is not the innermost open one");
}

void OpenFrames::time_has_passed() {
  // Unlike clear(), this takes no time for the buckets that one deep stack once needed.
  closed_early_.erase(closed_early_.begin(), closed_early_.end());
}

LocationId OpenFrames::pop() {
  const LocationId frame = stack_.back();
  stack_.pop_back();
  --counts_[frame];
  return frame;
}

}  // namespace profscope
