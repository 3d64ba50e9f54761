#include "profile/query/graph/graph_drawing.h"

#include <cmath>
#include <cstdlib>
#include <utility>
#include <vector>

namespace profscope {
namespace {

// The entropy, in bits, of how a value divides among `edges` and `own`. An end of the graph gets
// one bit, to keep roots and leaves in view.
double branching_bits(const Graph& graph, std::span<const EdgeId> edges, int64_t own) {
  if (edges.empty()) return 1;
  double total = 0;
  double weighted_logs = 0;
  const auto add = [&](int64_t value) {
    if (value == 0) return;
    const double share = std::abs(static_cast<double>(value));
    total += share;
    weighted_logs += share * std::log2(share);
  };
  add(own);
  for (const EdgeId edge : edges) add(graph.edges[edge].weight.sum);
  return total == 0 ? 0 : std::log2(total) - weighted_logs / total;
}

// Searches backwards from a callee, over the edges that have not been removed.
class DetourSearch {
 public:
  explicit DetourSearch(const Graph& graph)
      : graph_(graph), reached_by_(graph.vertices.size(), kNone<EdgeId>) {}

  bool has_detour(EdgeId direct, const Table<EdgeId, uint8_t>& removed) {
    const Edge& edge = graph_.edges[direct];
    pending_.assign(1, edge.callee);
    reached_by_[edge.callee] = direct;
    for (size_t next = 0; next < pending_.size(); ++next) {
      for (const EdgeId in : graph_.vertices[pending_[next]].in) {
        if (in == direct || removed[in]) continue;
        const VertexId caller = graph_.edges[in].caller;
        if (caller == edge.caller) return true;
        if (std::exchange(reached_by_[caller], direct) != direct) pending_.push_back(caller);
      }
    }
    return false;
  }

 private:
  const Graph& graph_;
  Table<VertexId, EdgeId> reached_by_;
  std::vector<VertexId> pending_;
};

}  // namespace

double interest_of(const Graph& graph, const Vertex& vertex) {
  const double bits =
      branching_bits(graph, vertex.in, 0) + branching_bits(graph, vertex.out, vertex.flat.sum);
  return std::abs(bits * static_cast<double>(vertex.cum.sum) +
                  static_cast<double>(vertex.flat.sum));
}

void remove_redundant_edges(Graph& graph) {
  Table<EdgeId, uint8_t> removed(graph.edges.size());
  DetourSearch search(graph);
  for (size_t index = graph.listed_count; index-- > 0;) {
    const std::vector<EdgeId>& in = graph.vertices[id_at<VertexId>(index)].in;
    // An edge heavier than a direct call stays: without it that call would look like the main one.
    for (size_t i = in.size(); i-- > 0 && graph.edges[in[i]].residual;) {
      removed[in[i]] = search.has_detour(in[i], removed);
    }
  }
  Table<EdgeId, Edge> kept;
  for (const EdgeId edge : graph.edges.ids()) {
    if (!removed[edge]) kept.add(graph.edges[edge]);
  }
  graph.edges = std::move(kept);
  graph.link_edges();
}

}  // namespace profscope
