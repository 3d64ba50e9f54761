// Changes to a whole profile. Each replaces the chunks that it touches, so copies are unaffected.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

// Calls `edit` on a copy of each chunk.
void edit_chunks(Profile& profile, const std::function<void(SampleChunk&)>& edit);

// Gives each sample that has a time the one that `change` returns for it.
void edit_times(Profile& profile, const std::function<int64_t(int64_t)>& change);

// Calls `edit` on each label set, for samples and intervals alike.
void edit_label_sets(Profile& profile, const std::function<void(std::vector<Label>&)>& edit);

// Gives every sample and interval the label, in place of any with that key.
void set_label(Profile& profile, std::string_view key, std::string_view text);

// Names the profile's runs, so that a merge keeps them apart from those with other names.
void name_runs(Profile& profile, std::string_view name);

// Multiplies and rounds; a whole factor loses no bits. False if the product does not fit.
bool scale_exactly(int64_t& value, double factor);

// Multiplies each sample type by its factor, rounding each value; on one side or on both.
Status scale_values(Profile& profile, std::span<const double> factors,
                    std::optional<Side> side = std::nullopt);

// For a profile that passes check_sums.
void negate_values(Profile& profile, std::optional<Side> side = std::nullopt);

// Makes a comparison a profile of one side, in which the samples from before are negative.
void join_sides(Profile& profile);

// Puts the label that the times were read from back among the others, for the reports that
// show labels as the file had them. The time column stays.
void restore_time_label(Profile& profile);

// Fails if the magnitudes of a sample type add up to more than 64 bits hold. A profile that
// passes cannot overflow any sum of a query.
Status check_sums(const Profile& profile);

}  // namespace profscope
