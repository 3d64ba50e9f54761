// What the reports on a call graph all start from.
#pragma once

#include <cstdint>
#include <string>

#include "profile/base/result.h"
#include "profile/query/graph/graph.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"
#include "profile/report/value_format.h"

namespace profscope {

struct GraphReport {
  Selection selection;
  GraphShape shape;
  Graph graph;
  ValueFormat format;  // in one unit that suits the listed vertices

  static Result<GraphReport> make(const Query& query, const GraphShape& shape,
                                  const SelectionNeeds& needs = {});

  int64_t total() const { return selection.totals.reference; }
  const Node& node(const Vertex& vertex) const { return selection.nodes()[vertex.node]; }
  // The profile, the filters and what was trimmed, in whole lines.
  std::string legend(const Options& options) const;
  // The columns flat, flat%, sum%, cum and cum%. `flat_sum` runs down the report.
  std::string value_columns(const Vertex& vertex, int64_t& flat_sum) const;
};

}  // namespace profscope
