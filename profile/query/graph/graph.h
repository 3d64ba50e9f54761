// The call graph behind -top, -tree, -peek, -dot and -callgrind, trimmed as pprof trims it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/base/table.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/top_rows.h"

namespace profscope {

enum class VertexId : uint32_t {};
enum class EdgeId : uint32_t {};

// A share of a vertex's value, by the labels of its samples.
struct Nodelet {
  std::vector<std::string> lines;  // "key:value" for each label, or a size or range of sizes
  Weight weight;
  bool is_size = false;  // sizes divide the nearest text nodelet before them, if there is one
};

struct Vertex : TopRow {
  std::string label;
  std::vector<EdgeId> in{};  // heaviest first
  std::vector<EdgeId> out{};
  std::vector<Nodelet> nodelets{};
};

struct Edge {
  VertexId caller{};
  VertexId callee{};
  Weight weight;
  bool inlined = false;   // in every sample
  bool residual = false;  // in some sample it passes over frames that were trimmed away
};

struct Graph {
  // The listed vertices come first, in the report's order. Any others are only the far ends of
  // edges: their values cancel out, or -drop_negative took them off the list.
  Table<VertexId, Vertex> vertices;
  size_t listed_count = 0;
  Table<EdgeId, Edge> edges;  // heaviest first

  size_t below_node_fraction = 0;
  size_t above_node_fraction = 0;  // of which the node count may list fewer
  size_t below_edge_fraction = 0;

  std::span<const Vertex> listed() const {
    return {vertices.empty() ? nullptr : &*vertices.begin(), listed_count};
  }
  // Sets each vertex's `in` and `out` from the edges.
  void link_edges();
};

struct GraphShape {
  enum class Use : uint8_t {
    kTable,    // edges only into vertices that may need an inline mark
    kCalls,    // every edge
    kDrawing,  // the most telling vertices first, with nodelets and no redundant edges
  };
  Use use = Use::kCalls;
  int64_t node_count = 0;  // 0 for all
  double node_fraction = 0;
  double edge_fraction = 0;
  bool call_tree = false;

  // What the trimming options ask for. Only a drawing follows -call_tree.
  static GraphShape trimmed(const Options& options, Use use);
};

Result<Graph> build_graph(const Query& query, const Selection& selection, const GraphShape& shape);

}  // namespace profscope
