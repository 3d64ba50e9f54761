#include <cstdint>
#include <string>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/blocks.h"
#include "profile/query/flame/box_noise.h"
#include "profile/query/flame/flame.h"

namespace profscope {
namespace {

struct NodeTexts {
  std::string label;
  std::string shortened;
  CodeOrigin origin;
};

void write_flame_nodes(JsonWriter& json, const Profile& profile, Executor& executor,
                       const std::vector<Node>& nodes) {
  std::vector<NodeTexts> texts(nodes.size());
  for_each_in_blocks(executor, nodes.size(), 128, [&](size_t i) {
    texts[i] = {nodes[i].label(), short_label(nodes[i]), code_origin(profile, nodes[i])};
  });
  json.column(
      "name", texts, [](const NodeTexts& text) -> auto& { return text.label; });
  json.column(
      "short", texts, [](const NodeTexts& text) -> auto& { return text.shortened; });
  json.column("key", texts, [](const NodeTexts& text) { return node_key(text.label); });
  json.column("function", nodes, [](const Node& node) { return node.name; });
  json.column("package", texts, [](const NodeTexts& text) { return text.origin.package; });
  json.column("library", texts, [](const NodeTexts& text) { return +text.origin.is_library; });
}

}  // namespace

Status flame_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const FlameRequest request, flame_request_of(parameters));
  TRY_ASSIGN(const Flame flame, build_flame(query, request));
  const Selection& selection = flame.selection;
  std::vector<uint8_t> noise;
  if (selection.is_comparison) {
    TRY_ASSIGN(noise, find_noisy_boxes(query, request, flame));
  }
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
    json.column("noise", noise);
  });
  json.object("nodes", [&] {
    write_flame_nodes(json, selection.profile, *query.environment.executor, shown);
  });
  return {};
}

}  // namespace profscope
