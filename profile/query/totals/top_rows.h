// The top table: the rows of -top and of the web UI's table, and the vertices of a call graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/query/totals/node_totals.h"

namespace profscope {

struct TopRow {
  NodeId node{};
  uint32_t index = 0;  // before trimming and sorting; in a call tree, a node has several rows
  Weight flat{};
  Weight cum{};
};

// A row for each node, with its net values.
Result<std::vector<TopRow>> top_rows(const Query& query, const Selection& selection);

struct TopTable {
  std::vector<TopRow> rows;
  int64_t flat_total = 0;  // what the fractions are of
  size_t below_node_fraction = 0;
};

// Leaves out the rows with no value, with too small a one, or under `drop_negative` a negative one.
TopTable trim_rows(std::span<const TopRow> rows, bool drop_negative, double node_fraction);

struct TopOrder {
  enum class Column : uint8_t { kFlat, kCum, kName };

  const Table<NodeId, Node>& nodes;
  Column column = Column::kFlat;
  bool reverse = false;
  // pprof orders by sums even under -mean, and breaks ties by name before the cumulative value.
  bool as_pprof = false;

  static Column column_of(const Options& options) {
    return options.sort == "cum" ? Column::kCum : Column::kFlat;
  }
  // Whether `a` comes first. Values go by falling magnitude.
  bool operator()(const TopRow& a, const TopRow& b) const {
    return reverse ? precedes(b, a) : precedes(a, b);
  }

 private:
  bool precedes(const TopRow& a, const TopRow& b) const;
};

// Orders `rows` just enough to put those from `first` up to `end` in their places.
std::span<const TopRow> sorted_page(std::vector<TopRow>& rows, const TopOrder& order, size_t first,
                                    size_t end);

}  // namespace profscope
