// Two profiles as one: their difference, or the two sides of a comparison.
#pragma once

#include "profile/base/result.h"
#include "profile/model/merge.h"
#include "profile/model/profile.h"

namespace profscope {

// pprof's -normalize: scales and rounds each sample, so that the totals come near the base's.
Status normalize_samples(Profile& profile, const Profile& base);

// -base: equal samples cancel.
Result<Profile> subtract(Profile profile, Profile base);

// -diff_base: the samples of `before` keep their values, and are on that side.
Result<Profile> pair_up(Profile after, Profile before, EqualSamples equal = EqualSamples::kSum);

// A comparison as normalize_samples before pair_up would have left it. Only pprof's
// own reports want this, to keep their bytes: queries scale sums. It needs EqualSamples::kKeep.
Result<Profile> normalize_each_sample(Profile comparison);

}  // namespace profscope
