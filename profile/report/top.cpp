// -top and -topproto.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "profile/model/builder.h"
#include "profile/report/graph_report.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"

namespace profscope {
namespace {

Result<GraphReport> top_rows_of(const Query& query) {
  return GraphReport::make(query, GraphShape::trimmed(query.options, GraphShape::Use::kTable));
}

std::string_view top_inline_mark(const Graph& graph, const Vertex& vertex) {
  const auto is_inlined = [&](EdgeId edge) { return graph.edges[edge].inlined; };
  if (std::none_of(vertex.in.begin(), vertex.in.end(), is_inlined)) return "";
  return std::all_of(vertex.in.begin(), vertex.in.end(), is_inlined) ? " (inline)"
                                                                     : " (partial-inline)";
}

std::string top_as_text(const GraphReport& report, const Options& options) {
  std::string out = report.legend(options) + "      flat  flat%   sum%        cum   cum%\n";
  int64_t flat_sum = 0;
  for (const Vertex& vertex : report.graph.listed()) {
    out += fmt::format("{}  {}{}\n", report.value_columns(vertex, flat_sum), vertex.label,
                       top_inline_mark(report.graph, vertex));
  }
  return out;
}

std::string top_as_markdown(const GraphReport& report, const Options& options) {
  ReportTable table({"flat", "flat%", "cum", "cum%", "name"});
  for (const Vertex& vertex : report.graph.listed()) {
    std::vector<Cell> cells;
    for (const int64_t value : {vertex.flat.value(), vertex.cum.value()}) {
      cells.push_back(Cell::number(value, report.format(value)));
      cells.push_back(Cell::number(value, bare_percent(value, report.selection.totals.reference)));
    }
    cells.push_back(Cell::text(vertex.label));
    table.add_row(std::move(cells));
  }
  return table.render(options, report.legend(options));
}

std::string top_as_data(const GraphReport& report, const Options& options) {
  ReportTable table({"name", "flat", "cum"});
  for (const Vertex& vertex : report.graph.listed()) {
    table.add_row({Cell::text(vertex.label), value_cell(report.selection, vertex.flat.value()),
                   value_cell(report.selection, vertex.cum.value())});
  }
  return render_data(table, report.selection, options);
}

}  // namespace

Result<Report> top_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const GraphReport report, top_rows_of(query));
  const Options& options = query.options;
  if (options.markdown) return Report{top_as_markdown(report, options)};
  return Report{wants_data(options) ? top_as_data(report, options) : top_as_text(report, options)};
}

Result<Profile> top_as_profile(const Query& query) {
  TRY_ASSIGN(const GraphReport report, top_rows_of(query));
  const std::string& unit = report.format.unit();
  ProfileBuilder builder;
  Profile& top = builder.profile();
  top.sample_types = {{"cum", unit}, {"flat", unit}};
  top.time_nanos = query.profile.time_nanos;
  top.duration_nanos = query.profile.duration_nanos;
  top.period_type = query.profile.period_type;
  top.period = query.profile.period;

  const auto in_unit = [&](const Weight& weight) {
    const double value = report.format.convert(weight.value(), unit);
    return static_cast<int64_t>(std::clamp(value, -9.2e18, 9.2e18));
  };
  for (const Vertex& vertex : report.graph.listed()) {
    const Node& node = report.node(vertex);
    const FunctionId function = builder.function(Function{.name = builder.string(node.name),
                                                          .file = builder.string(node.file),
                                                          .start_line = node.start_line});
    const std::array lines{Line{function, node.line, node.column}};
    const std::array stack{builder.location(kNone<MappingId>, node.address, lines)};
    builder.add_sample(stack, std::array{in_unit(vertex.cum), in_unit(vertex.flat)});
  }
  return std::move(builder).finish();
}

}  // namespace profscope
