// focus, ignore, hide, show, show_from, prune_from and own_code.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/query.h"
#include "profile/query/selection.h"

namespace profscope {

// The expressions are run once for each string. What is left for each stack is integer work.
class FrameFilter {
 public:
  // Also narrows the lines of the selection's locations to those that stay visible.
  static Result<FrameFilter> create(Selection& selection, const Query& query);

  // Cuts the stack down to the part that stays. False if the sample is dropped.
  bool apply(std::span<const LocationId>& stack) const { return !active_ || narrow(stack); }

  const Table<LocationId, uint8_t>& hidden() const { return hidden_; }

 private:
  class Builder;

  static constexpr uint32_t kVisible = 1;
  static constexpr uint32_t kIgnored = 2;
  static constexpr uint32_t kOwn = 4;

  bool narrow(std::span<const LocationId>& stack) const;

  bool active_ = false;
  // For each location: the bits above, and one for each expression that must be located.
  Table<LocationId, uint32_t> marks_;
  Table<LocationId, uint8_t> hidden_;
  uint32_t required_ = 0;
  std::vector<uint32_t> show_from_;
  std::vector<uint32_t> prune_from_;
  std::span<const LocationId> library_stack_;  // empty without own_code
};

}  // namespace profscope
