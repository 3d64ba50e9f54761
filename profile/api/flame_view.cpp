#include <cstdint>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/comparison.h"
#include "profile/query/flame.h"

namespace profscope {
namespace {

void write_flame_nodes(JsonWriter& json, const Profile& profile, const std::vector<Node>& nodes) {
  std::vector<CodeOrigin> origins;
  origins.reserve(nodes.size());
  for (const Node& node : nodes) origins.push_back(code_origin(profile, node));
  json.column("name", nodes, [](const Node& node) { return node.label(); });
  json.column("short", nodes, short_label);
  json.column("key", nodes, [](const Node& node) { return node_key(node.label()); });
  json.column("function", nodes, [](const Node& node) { return node.name; });
  json.column("package", origins, [](const CodeOrigin& origin) { return origin.package; });
  json.column("library", origins, [](const CodeOrigin& origin) { return +origin.is_library; });
}

}  // namespace

Status flame_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const FlameRequest request, flame_request_of(parameters));
  TRY_ASSIGN(const Flame flame, build_flame(query, request));
  const Selection& selection = flame.selection;
  write_summary(json, selection);
  if (selection.is_comparison) json.field("side", flame_side_name(flame.side));
  json.field("zoom_depth", flame.zoom_depth);

  std::vector<Node> shown;
  Table<NodeId, int64_t> shown_index(selection.nodes().size(), -1);
  const auto index_in_reply = [&](const FlameBox& box) -> int64_t {
    if (box.node == kNone<NodeId>) return -1;
    if (shown_index[box.node] < 0) {
      shown_index[box.node] = std::ssize(shown);
      shown.push_back(selection.nodes()[box.node]);
    }
    return shown_index[box.node];
  };
  json.object("boxes", [&] {
    const std::vector<FlameBox>& boxes = flame.boxes;
    json.column("node", boxes, index_in_reply);
    json.column("depth", boxes, [](const FlameBox& box) { return box.depth; });
    json.column("start", boxes, [](const FlameBox& box) { return box.start; });
    json.column("width", boxes, [](const FlameBox& box) { return box.width; });
    json.column("value", boxes, [](const FlameBox& box) { return box.value(); });
    json.column("self", boxes, [](const FlameBox& box) { return box.self; });
    json.column("inlined", boxes, [](const FlameBox& box) { return +box.inlined; });
    if (!selection.is_comparison) return;
    json.column("before", boxes, [](const FlameBox& box) { return box.before; });
    json.column("after", boxes, [](const FlameBox& box) { return box.after; });
    const SamplingNoise noise(selection);
    json.column("noise", boxes, [&](const FlameBox& box) {
      return +noise.explains({box.before, box.after});
    });
  });
  json.object("nodes", [&] { write_flame_nodes(json, selection.profile, shown); });
  return {};
}

}  // namespace profscope
