#include "profile/query/graph/graph.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "profile/query/graph/calls.h"
#include "profile/query/graph/graph_drawing.h"
#include "profile/query/graph/graph_nodelets.h"
#include "profile/query/graph/graph_sites.h"

namespace profscope {
namespace {

constexpr int64_t kDefaultNodeCount = 80;

// Numbers the vertices that have edges in the order of their labels. Equal labels share a number.
Table<VertexId, uint32_t> label_ranks(const Graph& graph) {
  Table<VertexId, uint32_t> ranks(graph.vertices.size());
  std::vector<VertexId> ends;
  for (const Edge& edge : graph.edges) {
    for (const VertexId end : {edge.caller, edge.callee}) {
      if (std::exchange(ranks[end], 1) == 0) ends.push_back(end);
    }
  }
  const auto label = [&](VertexId id) -> const std::string& { return graph.vertices[id].label; };
  std::sort(ends.begin(), ends.end(), [&](VertexId a, VertexId b) { return label(a) < label(b); });
  for (size_t i = 1; i < ends.size(); ++i) {
    ranks[ends[i]] = ranks[ends[i - 1]] + (label(ends[i]) == label(ends[i - 1]) ? 0 : 1);
  }
  return ranks;
}

// Heaviest first, and then by the labels of their ends.
void sort_edges(Graph& graph) {
  const Table<VertexId, uint32_t> ranks = label_ranks(graph);
  std::sort(graph.edges.begin(), graph.edges.end(), [&](const Edge& a, const Edge& b) {
    const int64_t a_weight = std::abs(a.weight.sum);
    const int64_t b_weight = std::abs(b.weight.sum);
    if (a_weight != b_weight) return a_weight > b_weight;
    return std::tie(ranks[a.caller], ranks[a.callee], a.caller, a.callee) <
           std::tie(ranks[b.caller], ranks[b.callee], b.caller, b.callee);
  });
}

// Trimming changes no vertex's values, so the list comes from the top table, and the stacks are
// walked once more, for the calls among its survivors.
class GraphBuilder {
 public:
  GraphBuilder(const Query& query, const Sites& sites, const GraphShape& shape)
      : query_(query), sites_(sites), selection_(sites.selection()), shape_(shape) {}

  Result<Graph> build() && {
    TopTable table = trim_rows(sites_.rows(), query_.options.drop_negative, shape_.node_fraction);
    node_cutoff_ = fraction_of(table.flat_total, shape_.node_fraction);
    edge_cutoff_ = fraction_of(table.flat_total, shape_.edge_fraction);
    graph_.below_node_fraction = table.below_node_fraction;
    graph_.above_node_fraction = table.rows.size();
    if (shape_.use == GraphShape::Use::kDrawing) {
      draw(table.rows);
    } else {
      list_in_order(table.rows);
    }
    if (query_.environment.cancelled()) return cancelled_error();
    return std::move(graph_);
  }

 private:
  VertexId add_vertex(const TopRow& row) {
    return graph_.vertices.add({row, selection_.nodes()[row.node].label()});
  }

  void list(std::span<const TopRow> rows) {
    for (const TopRow& row : rows) add_vertex(row);
    graph_.listed_count = rows.size();
    graph_.link_edges();
  }

  void shorten_list(size_t count) {
    graph_.listed_count = std::min(count, graph_.listed_count);
    graph_.vertices.resize(graph_.listed_count);
  }

  size_t most_vertices() const {
    if (shape_.node_count == 0) return graph_.above_node_fraction;
    return static_cast<size_t>(std::min<uint64_t>(shape_.node_count, graph_.above_node_fraction));
  }

  SiteMarks listed_sites() const {
    SiteMarks marks(sites_.size());
    for (const Vertex& vertex : graph_.listed()) marks[site_of(vertex)] = 1;
    return marks;
  }

  void list_in_order(std::vector<TopRow>& rows) {
    const TopOrder order{selection_.nodes(), TopOrder::column_of(query_.options), false, true};
    list(sorted_page(rows, order, 0, most_vertices()));
    // As in pprof, the sites that are not listable stay on the paths unless something is trimmed.
    const bool keeps_all = graph_.below_node_fraction == 0 && graph_.listed_count == rows.size();
    const SiteMarks kept = keeps_all ? SiteMarks(sites_.size(), !rows.empty()) : listed_sites();
    const SiteMarks callees = shape_.use == GraphShape::Use::kTable ? inlined_sites(kept) : kept;
    if (std::find(callees.begin(), callees.end(), 1) == callees.end()) return;
    add_edges(count_calls(sites_, kept, callees, query_.environment), edge_cutoff_);
  }

  // A table needs edges only for its inline marks, so only into the sites that may have an inline
  // edge which survives the cutoff. A location weighs no more than the lightest of its nodes,
  // unless values cancel.
  SiteMarks inlined_sites(const SiteMarks& kept) const {
    const bool is_bounded = !selection_.is_comparison && selection_.sums->magnitudes.after.empty();
    Table<SiteId, int64_t> missing(sites_.size(), is_bounded ? edge_cutoff_ : 0);
    SiteMarks inlined(sites_.size());
    const auto& frames_of = selection_.node_table->frames;
    for (const LocationId location : frames_of.ids()) {
      const std::span<const Frame> frames = frames_of[location];
      if (frames.size() < 2) continue;
      int64_t most = is_bounded ? INT64_MAX : 0;
      for (const Frame frame : frames) {
        most = std::min(most, std::abs(sites_.rows()[index_of(frame.node())].cum.sum));
      }
      for (const Frame frame : frames) {
        const auto site = id_at<SiteId>(index_of(frame.node()));
        if (!frame.inlined() || kept[site] == 0 || inlined[site] != 0) continue;
        inlined[site] = (missing[site] -= most) <= 0;
      }
    }
    return inlined;
  }

  void add_edges(const CallTotals& calls, int64_t cutoff) {
    Table<SiteId, VertexId> vertex_of(sites_.size(), kNone<VertexId>);
    for (const VertexId id : graph_.vertices.ids()) vertex_of[site_of(graph_.vertices[id])] = id;
    SiteMarks has_edge(sites_.size());
    for (const PairTotals::Entry& call : calls) {
      has_edge[id_at<SiteId>(call.first())] = has_edge[id_at<SiteId>(call.second())] = 1;
    }
    // By site, since the order of the calls depends on the threads.
    for (const TopRow& row : sites_.rows()) {
      VertexId& vertex = vertex_of[site_of(row)];
      if (has_edge[site_of(row)] && vertex == kNone<VertexId>) vertex = add_vertex(row);
    }
    const auto vertex = [&](uint32_t site) { return vertex_of[id_at<SiteId>(site)]; };

    for (const PairTotals::Entry& call : calls) {
      const Edge edge{vertex(call.first()), vertex(call.second()), selection_.net(call.weights),
                      (call.marks & Call::kInlined) != 0, (call.marks & Call::kIndirect) != 0};
      if (std::abs(edge.weight.sum) < cutoff && index_of(edge.callee) < graph_.listed_count) {
        ++graph_.below_edge_fraction;
      } else {
        graph_.edges.add(edge);
      }
    }
    sort_edges(graph_);
    graph_.link_edges();
  }

  // The most telling vertices first. It leaves them without edges.
  void sort_by_interest() {
    std::vector<std::pair<double, Vertex*>> ranked;
    for (Vertex& vertex : graph_.vertices)
      ranked.emplace_back(interest_of(graph_, vertex), &vertex);
    const auto key = [](const std::pair<double, Vertex*>& entry) {
      const Vertex& vertex = *entry.second;
      return std::tuple(-entry.first, std::string_view(vertex.label), -std::abs(vertex.cum.sum),
                        -std::abs(vertex.flat.sum), vertex.index);
    };
    std::sort(ranked.begin(), ranked.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
    Table<VertexId, Vertex> sorted;
    for (const auto& entry : ranked) sorted.add(std::move(*entry.second));
    graph_.vertices = std::move(sorted);
    graph_.edges = {};
    graph_.link_edges();
  }

  // How many vertices make up the node count, when their nodelets take up room as well.
  size_t vertices_that_fit() const {
    constexpr size_t kMaxCountedNodelets = 4;
    size_t count = 0;
    int64_t boxes = 0;
    for (const Vertex& vertex : graph_.listed()) {
      if (boxes >= shape_.node_count) break;
      const size_t nodelets = vertex.flat.sum == 0 ? 0 : vertex.nodelets.size();
      boxes += 1 + static_cast<int64_t>(std::min(nodelets, kMaxCountedNodelets));
      ++count;
    }
    return count;
  }

  // Marks the listed sites that call others, but have no edges out.
  SiteMarks graph_ends() const {
    SiteMarks ends(sites_.size());
    for (const Vertex& vertex : graph_.listed()) {
      ends[site_of(vertex)] = vertex.out.empty() && vertex.cum.sum != vertex.flat.sum;
    }
    return ends;
  }

  // Edges and nodelets decide which vertices are kept, and then depend on that choice.
  void draw(std::span<const TopRow> rows) {
    Executor& executor = *query_.environment.executor;
    list(rows);
    CallPaths paths = CallPaths::of(sites_, listed_sites(), query_.environment);
    add_edges(paths.count_calls(executor), 0);
    const SiteMarks ends = graph_ends();
    sort_by_interest();
    shorten_list(most_vertices());
    paths = paths.through(listed_sites(), executor);
    const Nodelets nodelets(selection_, paths, query_.environment);
    if (shape_.node_count > 0) {
      nodelets.add_to(graph_, ends, node_cutoff_);
      shorten_list(vertices_that_fit());
    }
    add_edges(paths.through(listed_sites(), executor).count_calls(executor), edge_cutoff_);
    remove_redundant_edges(graph_);
    nodelets.add_to(graph_, graph_ends(), node_cutoff_);
  }

  const Query& query_;
  const Sites& sites_;
  const Selection& selection_;
  const GraphShape& shape_;
  int64_t node_cutoff_ = 0;
  int64_t edge_cutoff_ = 0;
  Graph graph_;
};

}  // namespace

void Graph::link_edges() {
  for (Vertex& vertex : vertices) {
    vertex.in.clear();
    vertex.out.clear();
  }
  for (const EdgeId edge : edges.ids()) {
    vertices[edges[edge].caller].out.push_back(edge);
    vertices[edges[edge].callee].in.push_back(edge);
  }
}

GraphShape GraphShape::trimmed(const Options& options, Use use) {
  GraphShape shape;
  shape.use = use;
  shape.call_tree = options.call_tree && use == Use::kDrawing;
  if (!options.trim) return shape;
  const int64_t own_count = use == Use::kTable ? 0 : kDefaultNodeCount;
  shape.node_count = options.nodecount == -1 ? own_count : std::max<int64_t>(options.nodecount, 0);
  shape.node_fraction = options.nodefraction;
  shape.edge_fraction = options.edgefraction;
  return shape;
}

Result<Graph> build_graph(const Query& query, const Selection& selection, const GraphShape& shape) {
  TRY_ASSIGN(const Sites sites, Sites::of(query, selection, shape.call_tree));
  return GraphBuilder(query, sites, shape).build();
}

}  // namespace profscope
