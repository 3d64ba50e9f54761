#include "profile/query/totals/top_rows.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "profile/query/totals/node_totals.h"

namespace profscope {

bool TopOrder::operator()(const TopRow& a, const TopRow& b) const {
  const auto value = [&](const TopRow& row) {
    return column == Column::kName ? 0 : std::abs(column == Column::kFlat ? row.flat : row.cum);
  };
  if (value(a) != value(b)) return (value(a) > value(b)) != reverse;
  if (column == Column::kFlat && std::abs(a.cum) != std::abs(b.cum)) {
    return (std::abs(a.cum) > std::abs(b.cum)) != reverse;
  }
  const auto name = [&](const TopRow& row) {
    const Node& node = nodes[row.node];
    return std::tie(node.address, node.name, node.file, node.line, node.object, row.node);
  };
  return reverse ? name(b) < name(a) : name(a) < name(b);
}

std::vector<TopRow> top_rows(const Selection& selection, Executor& executor) {
  const Table<NodeId, NodeTotal> totals = node_totals(selection, executor);
  std::vector<TopRow> rows;
  for (const NodeId node : totals.ids()) {
    const NodeTotal& total = totals[node];
    if (total.flat.sum == 0 && total.cum.sum == 0) continue;
    rows.push_back({node, total.flat.value(), total.cum.value()});
  }
  return rows;
}

void trim_rows(std::vector<TopRow>& rows, const Selection& selection, const Options& options,
               bool has_node_fraction) {
  if (options.drop_negative) {
    std::erase_if(rows, [](const TopRow& row) { return (row.flat != 0 ? row.flat : row.cum) < 0; });
  }
  if (!options.trim) return;
  if (has_node_fraction) {
    int64_t flat_sum = 0;
    for (const TopRow& row : rows) flat_sum += row.flat;
    const int64_t least = fraction_of(flat_sum, options.nodefraction);
    std::erase_if(rows, [&](const TopRow& row) { return std::abs(row.cum) < least; });
  }
  if (options.nodecount > 0 && options.nodecount < std::ssize(rows)) {
    const auto column = options.sort == "cum" ? TopOrder::Column::kCum : TopOrder::Column::kFlat;
    std::nth_element(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(options.nodecount),
                     rows.end(), TopOrder{selection.nodes(), column});
    rows.resize(static_cast<size_t>(options.nodecount));
  }
}

std::span<const TopRow> sorted_page(std::vector<TopRow>& rows, const TopOrder& order, size_t first,
                                    size_t end) {
  const auto at = [&](size_t index) { return rows.begin() + static_cast<ptrdiff_t>(index); };
  std::nth_element(rows.begin(), at(end), rows.end(), order);
  if (first > 0) std::nth_element(rows.begin(), at(first), at(end), order);
  std::sort(at(first), at(end), order);
  return std::span(rows).subspan(first, end - first);
}

}  // namespace profscope
