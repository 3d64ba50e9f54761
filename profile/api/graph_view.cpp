#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/views.h"
#include "profile/report/dot.h"

namespace profscope {

Status graph_view(const Query& query, const Parameters& /*parameters*/, JsonWriter& json) {
  TRY_ASSIGN(const GraphReport drawing, make_drawing(query));
  TRY_ASSIGN(const NodeMarks noise, mark_noisy_nodes(query, drawing.selection));
  write_summary(json, drawing.selection);
  json.field("dot", write_dot(drawing, query.options, DotStyle::kEmbedded));
  json.array("nodes", [&] {
    for (const Vertex& vertex : drawing.graph.listed()) {
      json.object([&] {
        write_node(json, drawing.selection, vertex.node);
        json.field("flat", vertex.flat.value());
        json.field("cum", vertex.cum.value());
        if (!noise.empty()) json.field("noise", noise[vertex.node] != 0);
      });
    }
  });
  json.field("node_count", drawing.graph.above_node_fraction + drawing.graph.below_node_fraction);
  return {};
}

}  // namespace profscope
