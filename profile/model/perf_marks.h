// What the readers of perf's formats and the symbolizer agree on. The readers' marks are in the
// profile itself, so that they survive merging and -proto.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/profile.h"

namespace profscope {

// Reports leave out a comment that begins with #.
inline constexpr std::string_view kPerfComment = "# recorded by perf";

inline bool is_from_perf(const Profile& profile) {
  return std::count(profile.comments.begin(), profile.comments.end(), kPerfComment) > 0;
}

// `perf script` does not say where a file was loaded, so its mappings start at 0. Their limit is
// this if their addresses are offsets in the file, and UINT64_MAX if they are absolute.
inline constexpr uint64_t kPerfOffsetLimit = uint64_t{1} << 40;

inline bool has_perf_offsets(const Mapping& mapping) {
  return mapping.start == 0 && mapping.limit == kPerfOffsetLimit;
}

// A caller's address as `perf script` printed it. The reader stepped back into the call, which perf
// has already done in the stacks that it unwound itself.
inline uint64_t address_as_printed(const Mapping& mapping, uint64_t address) {
  return address + (mapping.start == 0 && mapping.has_functions ? 1 : 0);
}

// The map files of a JVM's agent write inlining as "Outer::run->Inner::step". Innermost first.
inline std::vector<std::string_view> jit_inlined_names(std::string_view symbol) {
  std::vector<std::string_view> names;
  while (true) {
    const size_t arrow = symbol.rfind("->");
    if (arrow == std::string_view::npos || !contains(symbol.substr(arrow), "::")) break;
    names.push_back(symbol.substr(arrow + 2));
    symbol = symbol.substr(0, arrow);
  }
  names.push_back(symbol);
  return names;
}

}  // namespace profscope
