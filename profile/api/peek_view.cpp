// The chosen nodes between their callers and their callees. See docs/sources.md.
#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/graph/graph.h"
#include "profile/report/tree.h"

namespace profscope {
namespace {

constexpr int64_t kPeekedNodes = 10;
constexpr size_t kPeekedCalls = 100;

Result<std::vector<const Vertex*>> vertices_to_peek(const Graph& graph, const Query& query,
                                                    const Parameters& parameters) {
  const std::string_view key = parameters.text("key");
  TRY_ASSIGN(const auto pattern, query.environment.compile(parameters.text("match")));
  std::vector<const Vertex*> chosen;
  for (const Vertex& vertex : graph.listed()) {
    if (key.empty() ? pattern->matches(vertex.label) : node_key(vertex.label) == key) {
      chosen.push_back(&vertex);
    }
  }
  return chosen;
}

void write_peeked(JsonWriter& json, const Selection& selection, const Graph& graph,
                  const Vertex& vertex, const NodeMarks& noise) {
  const auto write_calls = [&](std::span<const EdgeId> edges, VertexId Edge::*far_end) {
    for (const EdgeId id : edges.first(std::min(edges.size(), kPeekedCalls))) {
      const Edge& edge = graph.edges[id];
      json.object([&] {
        write_node_names(json, selection.nodes()[graph.vertices[edge.*far_end].node]);
        json.field("value", edge.weight.value());
        json.field("inlined", edge.inlined);
        if (!noise.empty()) json.field("noise", noise[graph.vertices[edge.callee].node] != 0);
      });
    }
  };
  write_node_names(json, selection.nodes()[vertex.node]);
  json.field("flat", vertex.flat.value());
  json.field("cum", vertex.cum.value());
  json.field("caller_count", vertex.in.size());
  json.array("callers", [&] { write_calls(vertex.in, &Edge::caller); });
  json.field("callee_count", vertex.out.size());
  json.array("callees", [&] { write_calls(vertex.out, &Edge::callee); });
}

Status write_peek_text(const Query& query, std::span<const Vertex* const> vertices,
                       JsonWriter& json) {
  if (vertices.empty()) return fail("no sampled function matches");
  std::set<std::string_view> labels;
  for (const Vertex* vertex : vertices) labels.insert(vertex->label);
  TRY_ASSIGN(const std::string text,
             peek_text(query, [&](std::string_view label) { return labels.contains(label); }));
  json.field("text", text);
  return {};
}

}  // namespace

Status peek_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  const bool is_text = parameters.text("format") == "text";
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, is_text ? INT32_MAX : kPeekedNodes));
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Graph graph, build_graph(query, selection, {}));
  TRY_ASSIGN(const auto chosen, vertices_to_peek(graph, query, parameters));
  if (is_text) return write_peek_text(query, paging.page(chosen), json);
  TRY_ASSIGN(const NodeMarks noise, mark_noisy_nodes(query, selection));
  write_summary(json, selection);
  json.field("function_count", chosen.size());
  write_rows(json, "functions", paging.page(chosen),
             [&](const Vertex* vertex) { write_peeked(json, selection, graph, *vertex, noise); });
  return {};
}

}  // namespace profscope
