#include "profile/api/run_fields.h"

namespace profscope {

void write_estimate(JsonWriter& json, const Estimate& estimate) {
  json.field("margin", estimate.margin);
  json.field("percent_low", estimate.percent_low);
  json.field("percent_high", estimate.percent_high);
}

void write_run_statistics(JsonWriter& json, const TotalComparison& comparison) {
  if (!comparison.runs) return;
  const RunStatistics& runs = *comparison.runs;
  json.object("runs", [&] {
    json.field("before", runs.sides.before.count);
    json.field("after", runs.sides.after.count);
    json.field("per_operation", runs.per_operation);
    write_estimate(json, runs.estimate);
    json.field("noise", !runs.estimate.is_significant());
  });
}

Result<NodeMarks> mark_noisy_nodes(const Query& query, const Selection& selection) {
  if (!selection.is_comparison || !query.profile.has_trials()) return NodeMarks();
  TRY_ASSIGN(const Shared<Comparison> comparison, compare_nodes(query, selection));
  NodeMarks marks(selection.nodes().size(), 1);
  for (const ComparisonRow& row : comparison->rows) {
    marks[row.node] = comparison->by_cum ? row.is_noise : row.other_is_noise;
  }
  return marks;
}

}  // namespace profscope
