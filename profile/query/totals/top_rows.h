// The rows of the top table, of which a page at a time is put in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/query/options/query.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/select/selection.h"

namespace profscope {

struct TopRow {
  NodeId node{};
  int64_t flat = 0;
  int64_t cum = 0;
};

struct TopOrder {
  enum class Column : uint8_t { kFlat, kCum, kName };
  const Table<NodeId, Node>& nodes;
  Column column = Column::kFlat;
  bool reverse = false;

  // Whether `a` comes first. Values go by falling magnitude.
  bool operator()(const TopRow& a, const TopRow& b) const;
};

// Every node with a value, in no order.
std::vector<TopRow> top_rows(const Selection& selection, Executor& executor);

// Applies drop_negative, and those of nodefraction and nodecount that differ from their defaults.
void trim_rows(std::vector<TopRow>& rows, const Selection& selection, const Options& options,
               bool has_node_fraction);

// Orders `rows` just enough to return those from `first` up to `end`.
std::span<const TopRow> sorted_page(std::vector<TopRow>& rows, const TopOrder& order, size_t first,
                                    size_t end);

}  // namespace profscope
