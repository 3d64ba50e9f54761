#include <string_view>

#include "profile/api/views.h"
#include "profile/report/reports.h"

namespace profscope {

Status peek_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  std::string_view match = parameters.text("match");
  const Filter& focus = query.options.focus;
  if (match.empty() && !focus.empty()) match = focus.expressions.back();
  Query as_text = query;
  as_text.options.csv = as_text.options.json = false;
  TRY_ASSIGN(const Report report, peek_report(as_text, match));
  json.field("text", report.content);
  return {};
}

}  // namespace profscope
