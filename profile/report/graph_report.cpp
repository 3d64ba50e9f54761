#include "profile/report/graph_report.h"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <utility>

#include "profile/model/units.h"
#include "profile/report/legend.h"
#include "profile/report/table.h"

namespace profscope {
namespace {

int64_t smallest_listed_value(const Graph& graph) {
  int64_t smallest = 0;
  for (const Vertex& vertex : graph.listed()) {
    const int64_t flat = vertex.flat.value();
    const int64_t value = std::abs(flat != 0 ? flat : vertex.cum.value());
    if (value != 0 && (smallest == 0 || value < smallest)) smallest = value;
  }
  return smallest;
}

std::string trimming_legend(const GraphReport& report) {
  std::string out;
  const auto dropped = [&](size_t count, std::string_view what, std::string_view measure,
                           double fraction) {
    if (count == 0) return;
    out += fmt::format("Dropped {} {}{} ({} <= {})\n", count, what, count > 1 ? "s" : "", measure,
                       report.format(fraction_of(report.total(), fraction)));
  };
  const Graph& graph = report.graph;
  dropped(graph.below_node_fraction, "node", "cum", report.shape.node_fraction);
  if (report.shape.use == GraphShape::Use::kDrawing) {
    dropped(graph.below_edge_fraction, "edge", "freq", report.shape.edge_fraction);
  }
  if (graph.listed_count < graph.above_node_fraction) {
    out += fmt::format("Showing top {} nodes out of {}\n", graph.listed_count,
                       graph.above_node_fraction);
  }
  return out;
}

}  // namespace

Result<GraphReport> GraphReport::make(const Query& query, const GraphShape& shape,
                                      const SelectionNeeds& needs) {
  TRY_ASSIGN(Selection selection, select_samples(query, needs));
  TRY_ASSIGN(Graph graph, build_graph(query, selection, shape));
  ValueFormat format(selection.type(), query.options);
  if (graph.listed_count > 0) {
    format.settle_unit(smallest_listed_value(graph), selection.totals.reference);
  }
  return GraphReport{std::move(selection), shape, std::move(graph), std::move(format)};
}

std::string GraphReport::legend(const Options& options) const {
  const bool is_compact = options.compact_labels && shape.use != GraphShape::Use::kDrawing;
  std::string out = is_compact ? "" : profile_legend(selection, format);
  out += census_legend(selection) + filter_legend(options);
  int64_t shown = 0;
  for (const Vertex& vertex : graph.listed()) shown += vertex.flat.value();
  out += fmt::format("Showing nodes accounting for {}, {} of {} total\n", format(shown),
                     bare_percent(shown, total()), format(total()));
  return total() == 0 ? out : out + trimming_legend(*this);
}

std::string GraphReport::value_columns(const Vertex& vertex, int64_t& flat_sum) const {
  const int64_t flat = vertex.flat.value();
  const int64_t cum = vertex.cum.value();
  flat_sum += flat;
  return fmt::format("{} {} {} {} {}", pad_left(format(flat), 10), format_percent(flat, total()),
                     format_percent(flat_sum, total()), pad_left(format(cum), 10),
                     format_percent(cum, total()));
}

}  // namespace profscope
