#include "profile/query/totals/top_rows.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace profscope {

Result<std::vector<TopRow>> top_rows(const Query& query, const Selection& selection) {
  TRY_ASSIGN(const Shared<NodeTotals> totals, node_totals(query, selection));
  std::vector<TopRow> rows;
  rows.reserve(totals->size());
  for (const NodeId node : totals->ids()) {
    const SideTotals& total = (*totals)[node];
    rows.push_back({node, index_of(node), selection.net(total.flat), selection.net(total.cum)});
  }
  return rows;
}

TopTable trim_rows(std::span<const TopRow> rows, bool drop_negative, double node_fraction) {
  TopTable table;
  table.rows.reserve(rows.size());
  for (const TopRow& row : rows) {
    const int64_t sign = row.flat.sum != 0 ? row.flat.sum : row.cum.sum;
    if (drop_negative ? sign <= 0 : sign == 0) continue;
    table.rows.push_back(row);
    table.flat_total += row.flat.sum;
  }
  const int64_t least = fraction_of(table.flat_total, node_fraction);
  table.below_node_fraction =
      std::erase_if(table.rows, [&](const TopRow& row) { return std::abs(row.cum.sum) < least; });
  return table;
}

bool TopOrder::precedes(const TopRow& a, const TopRow& b) const {
  const auto rank = [&](const Weight& weight) {
    return -std::abs(as_pprof ? weight.sum : weight.value());
  };
  if (column != Column::kName) {
    const Weight TopRow::*sorted = column == Column::kFlat ? &TopRow::flat : &TopRow::cum;
    if (rank(a.*sorted) != rank(b.*sorted)) return rank(a.*sorted) < rank(b.*sorted);
  }
  if (as_pprof) {
    if (const int order = nodes[a.node].compare_label(nodes[b.node])) return order < 0;
    return std::tuple(rank(a.cum), rank(a.flat), a.index) <
           std::tuple(rank(b.cum), rank(b.flat), b.index);
  }
  if (column == Column::kFlat && rank(a.cum) != rank(b.cum)) return rank(a.cum) < rank(b.cum);
  const auto name = [&](const TopRow& row) {
    const Node& node = nodes[row.node];
    return std::tie(node.address, node.name, node.file, node.line, node.object, row.index);
  };
  return name(a) < name(b);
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
