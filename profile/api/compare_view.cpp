#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/code/line_alignment.h"
#include "profile/query/totals/comparison.h"

namespace profscope {

Status compare_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Paging paging, Paging::of(parameters));
  TRY_ASSIGN(const LabelPredicate search, search_of(parameters, query.environment));
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<Comparison> comparison, compare_nodes(query, selection));
  std::vector<std::reference_wrapper<const ComparisonRow>> rows;
  for (const ComparisonRow& row : comparison->rows) {
    if (search(row.label)) rows.emplace_back(row);
  }

  write_summary(json, selection);
  write_run_statistics(json, *comparison);
  if (const std::string_view key = parameters.text("find"); !key.empty()) {
    const auto found = std::find_if(rows.begin(), rows.end(), [&](const ComparisonRow& row) {
      return node_key(row.label) == key;
    });
    json.field("found", found == rows.end() ? -1 : found - rows.begin());
  }
  TRY_ASSIGN(LineAlignment edits, LineAlignment::of_edits(query));
  write_rows(json, "rows", paging.page(rows), [&](const ComparisonRow& row) {
    write_node(json, selection, row.node);
    json.field("flat", row.flat.amount());
    json.field("cum", row.cum.amount());
    json.field("before_flat", row.flat.before);
    json.field("after_flat", row.flat.after);
    json.field("before_cum", row.cum.before);
    json.field("after_cum", row.cum.after);
    if (edits.has_base_revision())
      json.field("edited", edits.is_edited(selection.nodes()[row.node].name));
    json.field("other_noise", row.other_is_noise);
    if (row.estimate) write_estimate(json, *row.estimate);
    json.field("noise", row.is_noise);
  });
  json.field("row_count", rows.size());
  return {};
}

}  // namespace profscope
