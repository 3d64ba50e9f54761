// Combining profiles, with pprof's results.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Merges one profile at a time, so memory follows the result and not the inputs. The result has
// the sample types common to all, each in its finest unit. Samples with the same stack, labels and
// time are summed, and those that come to zero are dropped with whatever only they used.
class ProfileMerger {
 public:
  ProfileMerger();
  ProfileMerger(ProfileMerger&&) noexcept;
  ProfileMerger& operator=(ProfileMerger&&) noexcept;
  ~ProfileMerger();

  Status add(const Profile& profile);
  Profile finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// `profile` without repeated samples, zero samples and unused rows.
Result<Profile> compact(const Profile& profile);

struct Subtraction {
  bool keep_sides = false;  // -diff_base: label the base's samples, so that they do not cancel
  bool normalize = false;   // first scale the profile's totals to the base's
};

Result<Profile> subtract(Profile profile, Profile base, Subtraction how);

}  // namespace profscope
