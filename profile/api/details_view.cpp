// The node that a key stands for, and its details.
#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/label_rows.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/code/source_listing.h"
#include "profile/query/totals/followed_keys.h"
#include "profile/query/totals/node_details.h"

namespace profscope {
namespace {

constexpr int64_t kDetailRows = 20;

}  // namespace

Status node_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const NodeMarks marks, follow_key(query, selection, parameters.text("key")));
  const auto found = std::find(marks.begin(), marks.end(), 1);
  json.field("found", found != marks.end());
  if (found != marks.end()) write_node(json, selection, id_at<NodeId>(found - marks.begin()));
  return {};
}

Status details_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  Executor& executor = *query.environment.executor;
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, kDetailRows));
  TRY_ASSIGN(Selection selection, select_samples(query));
  write_summary(json, selection);
  TRY_ASSIGN(const NodeMarks marks, follow_key(query, selection, parameters.text("key")));
  keep_stacks_with(marks, selection, executor);
  TRY_ASSIGN(const NodeDetails details, node_details(selection, marks, query.environment));

  json.field("found", !details.cost.is_zero());
  if (details.cost.is_zero()) return {};
  const auto id = id_at<NodeId>(std::find(marks.begin(), marks.end(), 1) - marks.begin());
  const Node& node = selection.nodes()[id];
  const Profile& profile = selection.profile;
  write_node(json, selection, id);
  json.field("file", node.function == kNone<FunctionId>
                         ? node.object
                         : profile.text(profile.functions[node.function].file));
  write_cost(json, details.cost, selection.is_comparison);
  const auto write_neighbour = [&](const NodeDetails::Neighbour& neighbour) {
    write_node(json, selection, neighbour.node);
    json.field("value", neighbour.value);
  };
  json.field("caller_count", details.callers.size());
  json.field("callee_count", details.callees.size());
  TRY_ASSIGN(const std::vector<QuotedLine> lines,
             hottest_lines(selection, query, marks, &Cost::cum));
  json.field("line_count", lines.size());
  write_rows(json, "callers", paging.page(details.callers), write_neighbour);
  write_rows(json, "callees", paging.page(details.callees), write_neighbour);
  write_quoted_lines(json, paging.page(lines), selection.is_comparison);
  write_label_keys(json, selection, {.paging = paging});
  return {};
}

}  // namespace profscope
