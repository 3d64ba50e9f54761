#include "profile/query/names/bands.h"

#include "profile/query/names/names.h"

namespace profscope {

NodeId band_node(const NodeTable& table, std::span<const LocationId> stack, bool skips_libraries) {
  NodeId id = kNone<NodeId>;
  for (const LocationId location : stack) {
    for (const Frame frame : table.frames[location]) {
      id = frame.node();
      const Node& node = table.nodes[id];
      if (!skips_libraries || !is_library_code(node.name, node.file, node.object)) return id;
    }
  }
  return id;
}

}  // namespace profscope
