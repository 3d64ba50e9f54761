// focus, ignore, hide, show, show_from, prune_from and own_code. Each expression runs once for each
// string, and what is left for each stack is integer work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/names/nodes.h"
#include "profile/query/options/query.h"
#include "profile/query/select/location_marks.h"

namespace profscope {

// The locations that one expression matched.
struct MatchedLocations {
  LocationMarks marks;
  bool is_exact = false;  // such a filter has none of pprof's quirks
};

// What the filters that remove frames make of each location. Focus and ignore have no say here, so
// changing them keeps this and the nodes.
struct VisibleFrames {
  // The profile's tables, with the lines of each location narrowed to those that stay visible.
  Profile tables;
  LocationMarks hidden;
  PseudoNames pseudo_names;
  // What each expression matched.
  std::optional<LocationMarks> shown{};  // what hide and show left, if either was given
  std::vector<MatchedLocations> show_from{};
  std::vector<MatchedLocations> prune_from{};
  // Under own_code, the one frame of the stacks that have none of the user's.
  LocationId library_frame = kNone<LocationId>;

  bool cuts_stacks() const {
    return shown || !show_from.empty() || !prune_from.empty() || library_frame != kNone<LocationId>;
  }
  size_t bytes() const;
};

// The part of a stack that stays: `count` locations from `first`.
struct StackCut {
  static constexpr uint32_t kDropped = UINT32_MAX;      // as `first`
  static constexpr uint32_t kLibrary = UINT32_MAX - 1;  // as `first`: just the library frame
  uint32_t first = 0;
  uint32_t count = 0;
};

using StackCuts = Table<StackId, StackCut>;  // empty if every stack stays whole

Status check_expression_count(const Options& options);
Result<VisibleFrames> find_visible_frames(const Profile& profile, const PseudoNames& pseudo_names,
                                          const Query& query);
Result<StackCuts> cut_stacks(const Profile& profile, const VisibleFrames& frames,
                             const Query& query);

}  // namespace profscope
