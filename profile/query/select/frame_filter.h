// focus, ignore, hide, show, show_from, prune_from and own_code.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/options/query.h"
#include "profile/query/select/location_marks.h"
#include "profile/query/select/selection.h"

namespace profscope {

// The expressions are run once for each string. What is left for each stack is integer work.
class FrameFilter {
 public:
  // Also narrows the lines of the selection's locations to those that stay visible.
  static Result<FrameFilter> create(Selection& selection, const Query& query);

  // Cuts the stack down to the part that stays. False if the sample is dropped.
  bool apply(std::span<const LocationId>& stack) const { return !active_ || narrow(stack); }

  const LocationMarks& hidden() const { return hidden_; }

 private:
  class Builder;

  bool narrow(std::span<const LocationId>& stack) const;

  bool active_ = false;
  LocationMarks hidden_;
  // What each expression matched.
  std::vector<LocationMarks> required_;  // focus; also the locations that hide and show left
  std::vector<LocationMarks> show_from_;
  std::vector<LocationMarks> prune_from_;
  std::optional<LocationMarks> ignored_;  // by any expression
  LocationMarks own_;
  std::span<const LocationId> library_stack_;  // empty without own_code
};

}  // namespace profscope
