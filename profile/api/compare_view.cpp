#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/comparison.h"

namespace profscope {

Status compare_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const int64_t offset, parameters.integer("offset", 0));
  TRY_ASSIGN(const int64_t limit, parameters.integer("limit", INT32_MAX));
  TRY_ASSIGN(const bool is_regex, parameters.flag("regex"));
  const std::string_view search = parameters.text("q");
  std::unique_ptr<Pattern> pattern;
  if (is_regex) {
    TRY_ASSIGN(pattern, query.environment.compile(search));
  }
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(Comparison comparison, compare_nodes(query, selection));
  std::vector<ComparisonRow>& rows = comparison.rows;
  std::erase_if(rows, [&](const ComparisonRow& row) {
    return pattern ? !pattern->matches(row.label) : !contains_ignoring_case(row.label, search);
  });

  write_summary(json, selection);
  json.array("rows", [&] {
    const int64_t end = std::min(offset + limit, static_cast<int64_t>(rows.size()));
    for (int64_t i = offset; i < end; ++i) {
      const ComparisonRow& row = rows[static_cast<size_t>(i)];
      json.object([&] {
        write_node_names(json, selection.nodes()[row.node]);
        json.field("before_flat", row.flat.before);
        json.field("after_flat", row.flat.after);
        json.field("before_cum", row.cum.before);
        json.field("after_cum", row.cum.after);
        json.field("noise", row.is_noise);
      });
    }
  });
  json.field("row_count", rows.size());
  return {};
}

}  // namespace profscope
