// Combining profiles, with pprof's results.
#pragma once

#include <cstdint>
#include <memory>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// What a merge does with samples that have the same stack, labels, time and run.
enum class EqualSamples : uint8_t { kSum, kKeep };

// Merges one profile at a time, so memory follows the result and not the inputs. The result has
// the sample types common to all, each in its finest unit. Samples that come to zero are dropped,
// with whatever only they used.
class ProfileMerger {
 public:
  explicit ProfileMerger(EqualSamples equal = EqualSamples::kSum);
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

}  // namespace profscope
