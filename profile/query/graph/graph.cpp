#include "profile/query/graph/graph.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

#include "profile/query/graph/call_walker.h"
#include "profile/query/graph/graph_drawing.h"
#include "profile/query/graph/graph_sites.h"

namespace profscope {
namespace {

constexpr int64_t kDefaultNodeCount = 80;

bool has_negative_values(const Selection& selection) {
  for (const SelectedPart& part : selection.parts) {
    for (const SelectedSample& sample : part.samples) {
      if (sample.value < 0) return true;
    }
  }
  return false;
}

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

// Trimming changes no vertex's values, so the list is settled from the totals alone, and the
// samples are walked again only for the edges among its survivors.
class GraphBuilder {
 public:
  GraphBuilder(const Query& query, const Selection& selection, const GraphShape& shape)
      : query_(query),
        selection_(selection),
        shape_(shape),
        executor_(*query.environment.executor),
        sites_(selection, executor_, shape.call_tree) {}

  Result<Graph> build() && {
    list_heavy_sites();
    if (query_.environment.cancelled()) return cancelled_error();
    if (shape_.use == GraphShape::Use::kDrawing) return finish_drawing();

    const bool by_cum = query_.options.sort == "cum";
    sort_list(
        [&](const Vertex& vertex) { return std::abs((by_cum ? vertex.cum : vertex.flat).sum); });
    if (shape_.node_count > 0) shorten_list(shape_.node_count);
    add_edges(edge_cutoff_);
    return std::move(graph_);
  }

 private:
  bool is_listable(const NodeTotal& total) const {
    const int64_t sign = total.flat.sum != 0 ? total.flat.sum : total.cum.sum;
    return query_.options.drop_negative ? sign > 0 : sign != 0;
  }

  VertexId add_vertex(SiteId site) {
    Vertex vertex;
    vertex.node = sites_.node(site);
    vertex.label = selection_.nodes()[vertex.node].label();
    vertex.flat = sites_.total(site).flat;
    vertex.cum = sites_.total(site).cum;
    return graph_.vertices.add(std::move(vertex));
  }

  void list_heavy_sites() {
    int64_t total = 0;
    for (const SiteId site : sites_.ids()) {
      if (is_listable(sites_.total(site))) total += sites_.total(site).flat.sum;
    }
    node_cutoff_ = fraction_of(total, shape_.node_fraction);
    edge_cutoff_ = fraction_of(total, shape_.edge_fraction);
    for (const SiteId site : sites_.ids()) {
      if (!is_listable(sites_.total(site))) continue;
      if (std::abs(sites_.total(site).cum.sum) < node_cutoff_) {
        ++graph_.below_node_fraction;
      } else {
        listed_.push_back(site);
        add_vertex(site);
      }
    }
    graph_.listed_count = graph_.above_node_fraction = listed_.size();
  }

  // By falling rank, then by name. It leaves the vertices without edges.
  template <class Rank>
  void sort_list(Rank rank) {
    const std::span<const Vertex> vertices = graph_.listed();
    std::vector<decltype(rank(vertices[0]))> ranks;
    for (const Vertex& vertex : vertices) ranks.push_back(rank(vertex));
    const auto key = [&](size_t i) {
      const Vertex& vertex = vertices[i];
      return std::tuple(-ranks[i], std::string_view(vertex.label), -std::abs(vertex.cum.sum),
                        -std::abs(vertex.flat.sum), i);
    };
    std::vector<size_t> order(vertices.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key(a) < key(b); });

    Table<VertexId, Vertex> sorted;
    std::vector<SiteId> sorted_sites;
    for (const size_t i : order) {
      sorted.add(std::move(graph_.vertices[id_at<VertexId>(i)]));
      sorted_sites.push_back(listed_[i]);
    }
    graph_.vertices = std::move(sorted);
    listed_ = std::move(sorted_sites);
    graph_.edges = {};
    graph_.link_edges();
  }

  void shorten_list(int64_t count) {
    if (count >= static_cast<int64_t>(listed_.size())) return;
    graph_.listed_count = static_cast<size_t>(count);
    listed_.resize(graph_.listed_count);
    graph_.vertices.resize(graph_.listed_count);
  }

  // A table needs edges only for its inline marks, so only into the sites that may have an inline
  // edge which survives the cutoff. A location weighs no more than the lightest of its nodes,
  // unless values cancel.
  void watch_inlined_sites(Table<SiteId, SiteRole>& roles, int64_t cutoff) const {
    const bool is_bounded = !has_negative_values(selection_);
    Table<SiteId, int64_t> missing(sites_.size(), is_bounded ? cutoff : 0);
    const auto& frames_of = selection_.node_table.frames;
    for (const LocationId location : frames_of.ids()) {
      const std::span<const Frame> frames = frames_of[location];
      if (frames.size() < 2) continue;
      int64_t most = is_bounded ? INT64_MAX : 0;
      for (const Frame frame : frames) {
        most = std::min(most, std::abs(sites_.total(site_of(frame.node())).cum.sum));
      }
      for (const Frame frame : frames) {
        const SiteId site = site_of(frame.node());
        if (!frame.inlined() || roles[site] != SiteRole::kKept) continue;
        missing[site] -= most;
        if (missing[site] <= 0) roles[site] = SiteRole::kWatched;
      }
    }
  }

  Table<SiteId, SiteRole> site_roles(int64_t edge_cutoff) const {
    const bool is_table = shape_.use == GraphShape::Use::kTable;
    const SiteRole kept = is_table ? SiteRole::kKept : SiteRole::kWatched;
    // As in pprof, the sites that are not listable stay on the paths unless something is trimmed.
    const bool keeps_all = shape_.use != GraphShape::Use::kDrawing &&
                           graph_.below_node_fraction == 0 &&
                           graph_.above_node_fraction == listed_.size();
    Table<SiteId, SiteRole> roles(sites_.size(), keeps_all ? kept : SiteRole::kDropped);
    for (const SiteId site : listed_) roles[site] = kept;
    if (is_table) watch_inlined_sites(roles, edge_cutoff);
    return roles;
  }

  std::vector<PairTotals::Entry> total_calls(int64_t edge_cutoff) const {
    if (listed_.empty()) return {};
    Table<SiteId, SiteRole> roles = site_roles(edge_cutoff);
    if (std::find(roles.begin(), roles.end(), SiteRole::kWatched) == roles.end()) return {};
    const CallWalker walker(sites_, std::move(roles), executor_);
    const auto add_calls = [&](const SelectedPart&, const SelectedSample& sample,
                               CallWalker::Scratch& scratch, PairTotals& totals) {
      walker.for_each_call(sample, scratch, [&](SiteId caller, Hop hop) {
        if (caller != hop.site()) totals.add(index_of(caller), index_of(hop.site()), hop.marks());
      });
    };
    return total_pairs<CallWalker::Scratch>(selection_, executor_, add_calls);
  }

  void add_edges(int64_t cutoff) {
    Table<SiteId, VertexId> vertex_of(sites_.size(), kNone<VertexId>);
    for (size_t i = 0; i < listed_.size(); ++i) vertex_of[listed_[i]] = id_at<VertexId>(i);
    const std::vector<PairTotals::Entry> calls = total_calls(cutoff);
    Table<SiteId, uint8_t> has_edge(sites_.size());
    for (const PairTotals::Entry& call : calls) {
      has_edge[id_at<SiteId>(call.first())] = has_edge[id_at<SiteId>(call.second())] = 1;
    }
    // By site, since the order of the calls depends on the threads.
    for (const SiteId site : sites_.ids()) {
      if (has_edge[site] && vertex_of[site] == kNone<VertexId>) vertex_of[site] = add_vertex(site);
    }
    const auto vertex = [&](uint32_t site) { return vertex_of[id_at<SiteId>(site)]; };
    for (const PairTotals::Entry& call : calls) {
      const Edge edge{vertex(call.first()), vertex(call.second()), call.weight,
                      (call.marks & Hop::kCalled) == 0, (call.marks & Hop::kAfterGap) != 0};
      if (std::abs(edge.weight.sum) < cutoff && index_of(edge.callee) < listed_.size()) {
        ++graph_.below_edge_fraction;
      } else {
        graph_.edges.add(edge);
      }
    }
    sort_edges(graph_);
    graph_.link_edges();
  }

  // How many vertices make up the node count, when their nodelets take up room as well.
  int64_t vertices_that_fit() const {
    constexpr size_t kMaxCountedNodelets = 4;
    int64_t count = 0;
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
  Table<SiteId, uint8_t> graph_ends() const {
    Table<SiteId, uint8_t> ends(sites_.size());
    for (size_t i = 0; i < listed_.size(); ++i) {
      const Vertex& vertex = graph_.listed()[i];
      ends[listed_[i]] = vertex.out.empty() && vertex.cum.sum != vertex.flat.sum;
    }
    return ends;
  }

  Result<Graph> finish_drawing() {
    add_edges(0);
    const Table<SiteId, uint8_t> ends = graph_ends();
    sort_list([&](const Vertex& vertex) { return interest_of(graph_, vertex); });
    if (shape_.node_count > 0) {
      shorten_list(shape_.node_count);
      add_nodelets(graph_, sites_, listed_, ends, node_cutoff_, executor_);
      shorten_list(vertices_that_fit());
    }
    if (query_.environment.cancelled()) return cancelled_error();
    add_edges(edge_cutoff_);
    remove_redundant_edges(graph_);
    add_nodelets(graph_, sites_, listed_, graph_ends(), node_cutoff_, executor_);
    return std::move(graph_);
  }

  const Query& query_;
  const Selection& selection_;
  const GraphShape& shape_;
  Executor& executor_;
  Sites sites_;
  std::vector<SiteId> listed_;  // the site of each listed vertex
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
  return GraphBuilder(query, selection, shape).build();
}

}  // namespace profscope
