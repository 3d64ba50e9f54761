// -runs: each source as one trial, and how much work it did.
#pragma once

#include <string>

#include "profile/base/result.h"
#include "server/load/merge_sources.h"

namespace profscope {

// Sets each one's `trial`.
void name_trials(SourceSpan side);

// Makes the profile one trial. One that has trials already, as a saved page may, keeps them.
Status make_trial(Profile& profile, const std::string& name);

// Gives the trials their operations, from the flags or from the text files beside the sources. A
// side may be null.
Status count_operations(SourceSpan all, BySide<Profile*> sides, const Flags& flags);

// Adds a note to `after` where comparing the two would mislead.
void note_unequal_work(MergedSources& after, const MergedSources& before);

}  // namespace profscope
