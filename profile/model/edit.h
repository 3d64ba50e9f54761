// Changes to a whole profile. Each replaces the chunks that it touches, so copies are unaffected.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Calls `edit` on a copy of each chunk. The stacks stay shared unless `edit` replaces them.
void edit_chunks(Profile& profile, const std::function<void(SampleChunk&)>& edit);

// Gives every sample and interval the label, in place of any with that key.
void set_label(Profile& profile, std::string_view key, std::string_view text);

// Multiplies and rounds; a whole factor loses no bits. False if the product does not fit.
bool scale_exactly(int64_t& value, double factor);

// Multiplies each sample type by its factor, rounding each value.
Status scale_values(Profile& profile, std::span<const double> factors);

// Puts the label that the times were read from back among the others, for the reports that
// show labels as the file had them. The time column stays.
void restore_time_label(Profile& profile);

// Fails if the magnitudes of a sample type add up to more than 64 bits hold. A profile that
// passes cannot overflow any sum of a query.
Status check_sums(const Profile& profile);

}  // namespace profscope
