// -tree and -peek: each node between its callers and its callees.
#include <fmt/core.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/units.h"
#include "profile/report/graph_report.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/tree.h"

namespace profscope {
namespace {

constexpr std::string_view kTreeRule =
    "----------------------------------------------------------+-------------\n";
constexpr std::string_view kTreeColumns =
    "      flat  flat%   sum%        cum   cum%   calls calls% + context \t \t \n";

using TreeEntries = std::vector<const Vertex*>;

void append_tree_calls(std::string& out, const GraphReport& report, const Vertex& vertex,
                       std::span<const EdgeId> edges, VertexId Edge::*far_end) {
  for (const EdgeId id : edges) {
    const Edge& edge = report.graph.edges[id];
    out += fmt::format("{} {} |   {}{}\n", pad_left(report.format(edge.weight.sum), 50),
                       format_percent(edge.weight.sum, vertex.cum.value()),
                       report.graph.vertices[edge.*far_end].label, edge.inlined ? " (inline)" : "");
  }
}

std::string tree_as_text(const GraphReport& report, const TreeEntries& entries,
                         const Options& options) {
  std::string out = report.legend(options).append(kTreeRule).append(kTreeColumns);
  int64_t flat_sum = 0;
  for (const Vertex* vertex : entries) {
    out += kTreeRule;
    append_tree_calls(out, report, *vertex, vertex->in, &Edge::caller);
    out += fmt::format("{}{:16}| {}\n", report.value_columns(*vertex, flat_sum), "", vertex->label);
    append_tree_calls(out, report, *vertex, vertex->out, &Edge::callee);
  }
  if (!entries.empty()) out += kTreeRule;
  return out;
}

std::string tree_as_data(const GraphReport& report, const TreeEntries& entries,
                         const Options& options) {
  ReportTable table({"name", "relation", "other", "flat", "cum"});
  const auto cell = [&](const Weight& weight) {
    return value_cell(report.selection, weight.value());
  };
  for (const Vertex* vertex : entries) {
    const Cell name = Cell::text(vertex->label);
    const auto add_calls = [&](std::string_view relation, std::span<const EdgeId> edges,
                               VertexId Edge::*far_end) {
      for (const EdgeId id : edges) {
        const Edge& edge = report.graph.edges[id];
        const Cell other = Cell::text(report.graph.vertices[edge.*far_end].label);
        table.add_row({name, Cell::text(relation), other, {}, cell(edge.weight)});
      }
    };
    add_calls("caller", vertex->in, &Edge::caller);
    table.add_row({name, Cell::text("self"), {}, cell(vertex->flat), cell(vertex->cum)});
    add_calls("callee", vertex->out, &Edge::callee);
  }
  return render_data(table, report.selection, options);
}

// With a null pattern, every listed node.
TreeEntries tree_entries(const Graph& graph, const Pattern* pattern) {
  TreeEntries entries;
  for (const Vertex& vertex : graph.listed()) {
    if (pattern == nullptr || pattern->matches(vertex.label)) entries.push_back(&vertex);
  }
  return entries;
}

Report write_tree(const GraphReport& report, const TreeEntries& entries, const Options& options) {
  return {wants_data(options) ? tree_as_data(report, entries, options)
                              : tree_as_text(report, entries, options)};
}

}  // namespace

Result<Report> tree_report(const Query& query, std::string_view /*argument*/) {
  const GraphShape shape = GraphShape::trimmed(query.options, GraphShape::Use::kCalls);
  TRY_ASSIGN(const GraphReport report, GraphReport::make(query, shape));
  return write_tree(report, tree_entries(report.graph, nullptr), query.options);
}

Result<std::string> peek_text(const Query& query, const LabelPredicate& is_chosen) {
  TRY_ASSIGN(const GraphReport report, GraphReport::make(query, GraphShape{}));
  TreeEntries entries = tree_entries(report.graph, nullptr);
  std::erase_if(entries, [&](const Vertex* vertex) { return !is_chosen(vertex->label); });
  return tree_as_text(report, entries, query.options);
}

Result<Report> peek_report(const Query& query, std::string_view argument) {
  TRY_ASSIGN(const std::unique_ptr<Pattern> pattern, query.environment.compile(argument));
  TRY_ASSIGN(const GraphReport report, GraphReport::make(query, GraphShape{}));
  const TreeEntries entries = tree_entries(report.graph, pattern.get());
  if (entries.empty()) return fail("no matches found for regexp: {}", argument);
  return write_tree(report, entries, query.options);
}

}  // namespace profscope
