// How GHC writes cost centres, source spans, numbers and dates.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/builder.h"

namespace profscope {

// "Main.build"; just "GC" for the runtime's own.
std::string qualified_name(std::string_view module, std::string_view label);

// A frame at a span such as "A.hs:8:1-97" or "A.hs:(17,1)-(26,24)"; "<built-in>" has no file.
LocationId frame_at_span(ProfileBuilder& builder, std::string_view name, std::string_view span);

// The cost centres of "build/main/Main.CAF", leaf first.
std::vector<std::string_view> split_cost_centres(std::string_view stack);

// "0.25" or "0,25" as billionths, exactly.
std::optional<int64_t> parse_billionths(std::string_view text);

// "Fri Dec 25 04:36 2026" as nanoseconds since the epoch, taken as local time; 0 if it is no date.
int64_t parse_ghc_date(std::string_view text);

}  // namespace profscope
