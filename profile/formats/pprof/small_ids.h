// Decodes packed location IDs. They are most of a profile, and their lengths defeat a branch
// predictor, so these decoders do not branch on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "profile/model/profile.h"

namespace profscope {

// How far a decoder may read past its input, in bytes, and write past its output, in IDs.
inline constexpr size_t kSmallIdsOverread = 80;
inline constexpr size_t kSmallIdsOverwrite = 8;

// Writes each ID less one, raises `highest` to the largest of those, and returns the end of the
// output. It returns null instead unless all are from 1 to 2^28 - 1, in at most four bytes.
using SmallIdDecoder = LocationId* (*)(std::string_view packed, LocationId* out, uint32_t& highest);

// Those that this processor can run, the fastest first.
std::span<const SmallIdDecoder> small_id_decoders();

}  // namespace profscope
