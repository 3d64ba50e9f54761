// Which function of the user's pays for which library call and which known cost.
#pragma once

#include <cstdint>
#include <map>

#include "profile/query/select/selection.h"

namespace profscope {

inline constexpr uint8_t kNoKind = UINT8_MAX;

// What each node is to the summary. A kind is an index in known_costs().
struct NodeRoles {
  Table<NodeId, uint8_t> is_own;
  Table<NodeId, uint8_t> kind;
  uint8_t allocation = kNoKind;
  uint8_t uncalled = kNoKind;
};

struct Payments {
  using ByNode = std::map<NodeId, SideWeights>;

  // By the innermost frame of the user's, and then by the library function that it calls.
  std::map<NodeId, ByNode> calls;
  // By the kind, and then by the nearest caller of the user's, or none. For uncalled code, by the
  // function that its thread runs.
  std::map<uint8_t, ByNode> known;
  ByNode allocation;  // whatever known cost it is a part of

  static Payments of(const Selection& selection, const NodeRoles& roles,
                     const Environment& environment);
};

}  // namespace profscope
