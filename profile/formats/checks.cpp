#include "profile/formats/checks.h"

#include <algorithm>
#include <utility>

#include "profile/formats/text/lines.h"
#include "profile/model/edit.h"

namespace profscope {
namespace {

bool is_near_start(int64_t time) {
  constexpr int64_t kFarthest = int64_t{1} << 61;
  return -kFarthest <= time && time <= kFarthest;
}

bool are_times_near_start(const Profile& profile) {
  bool near = true;
  for (const auto& chunk : profile.chunks) {
    if (!chunk->has_times()) continue;
    if (is_near_start(chunk->times.min()) && is_near_start(chunk->times.max())) continue;
    for (const int64_t time : chunk->times.to_vector()) {
      near &= time == kNoTime || is_near_start(time);
    }
  }
  for (const Census& census : profile.censuses) near &= is_near_start(census.time);
  for (const auto& chunk : profile.events) {
    for (const Interval& interval : chunk->intervals) {
      near &= is_near_start(interval.start) && is_near_start(interval.end);
    }
    for (const Marker& marker : chunk->markers) near &= is_near_start(marker.time);
    for (const Reading& reading : chunk->readings) near &= is_near_start(reading.time);
  }
  return near;
}

size_t deepest_stack(const Profile& profile) {
  size_t deepest = 0;
  for (const StackId id : profile.stacks.ids()) {
    deepest = std::max(deepest, profile.stacks[id].size());
  }
  return deepest;
}

// An inlined call is a frame too, so a few locations with very many could stall every query.
Status check_stacks(const Profile& profile, const Limits& limits) {
  constexpr size_t kUsualMostLines = 100;
  size_t most_lines = 1;
  for (const Location& location : profile.locations) {
    most_lines = std::max<size_t>(most_lines, location.line_count);
  }
  // Nearly every profile is spared the pass over all of its frames.
  if (most_lines <= kUsualMostLines &&
      check_stack_depth(deepest_stack(profile) * most_lines, limits)) {
    return {};
  }
  StackBudget budget(limits);
  for (const StackId stack : profile.stacks.ids()) {
    size_t depth = 0;
    for (const LocationId id : profile.stacks[stack]) {
      depth += std::max<size_t>(1, profile.locations[id].line_count);
    }
    TRY(budget.spend(depth));
  }
  return {};
}

}  // namespace

Status check_profile(const Profile& profile, const Limits& limits) {
  for (const StringId id : profile.strings.ids()) {
    if (std::cmp_greater(profile.text(id).size(), limits.max_string_length)) {
      return over_limit("the length of a string", "max_string_length", limits.max_string_length);
    }
  }
  TRY(check_stacks(profile, limits));
  if (!are_times_near_start(profile)) return fail("a time is over 73 years from the start");
  return check_sums(profile);
}

Status StackBudget::spend(size_t depth) {
  TRY(check_stack_depth(depth, limits_));
  bytes_ += depth * sizeof(LocationId);
  if (std::cmp_less_equal(bytes_, limits_.max_input_size)) return {};
  return over_limit("the size of the stacks, spelled out,", "max_input_size",
                    limits_.max_input_size);
}

}  // namespace profscope
