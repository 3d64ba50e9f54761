#include "server/workspace/comparisons.h"

#include <utility>

#include "profile/model/subtract.h"
#include "server/workspace/requests.h"

namespace profscope {

Result<SharedVersion> Comparisons::compare(const SharedVersion& profile,
                                           const SharedVersion& baseline) {
  const std::lock_guard lock(mutex_);
  if (result_ && profile_.lock() == profile && baseline_.lock() == baseline) return result_;

  const LoadedProfile& after = profile->loaded;
  const LoadedProfile& before = baseline->loaded;
  for (const LoadedProfile* side : {&after, &before}) {
    if (side->profile->is_comparison()) return fail("{} is a comparison already", side->name);
  }
  result_.reset();
  TRY_ASSIGN(Profile sides, pair_up(*after.profile, *before.profile, EqualSamples::kKeep));
  LoadedProfile comparison = after;
  comparison.profile = std::make_shared<Profile>(std::move(sides));
  comparison.name = fmt::format("{} → {}", before.name, after.name);
  profile_ = profile;
  baseline_ = baseline;
  Options options = options_that_suit(profile->options, *comparison.profile);
  result_ = std::make_shared<ProfileVersion>(
      ProfileVersion{std::move(comparison), profile->code, std::move(options)});
  return result_;
}

void Comparisons::drop_if_stale() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock && (profile_.expired() || baseline_.expired())) result_.reset();
}

}  // namespace profscope
