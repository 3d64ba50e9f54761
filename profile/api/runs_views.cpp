// One node in each run, and the steps in a history of runs.
#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/totals/top_rows.h"
#include "profile/query/totals/trend.h"
#include "profile/query/totals/trial_values.h"

namespace profscope {
namespace {

NodeId node_with_key(const Query& query, const Selection& selection, std::string_view key) {
  if (key.empty()) return kNone<NodeId>;
  const NodeMarks marks = mark_key(selection, *query.environment.executor, key);
  const auto found = std::find(marks.begin(), marks.end(), 1);
  return found == marks.end() ? kNone<NodeId> : id_at<NodeId>(found - marks.begin());
}

void write_node_in_runs(JsonWriter& json, const TrialValues& values, const Selection& selection,
                        NodeId node, bool cumulative) {
  const CellId cell = node_cell(node, cumulative);
  const BySide<Moments> sides = values.moments(cell);
  json.column("values", values.series(cell));
  json.field("after", sides.after.mean);
  if (!selection.is_comparison) return;
  const Estimate estimate =
      MeanTest(count_testable_nodes(values, selection, cumulative)).compare(sides);
  json.field("before", sides.before.mean);
  write_estimate(json, estimate);
  json.field("noise", !estimate.is_significant());
}

// Those with the largest steps, or in a flat history the costliest; and the chosen one.
Result<std::vector<NodeId>> nodes_to_chart(const Query& query, const Selection& selection,
                                           const Trend& trend, NodeId chosen) {
  constexpr int64_t kMostLines = 100;
  const int64_t asked = query.options.bands;
  const auto room = static_cast<size_t>(asked > 0 ? std::min(asked, kMostLines) : kMostLines);
  std::vector<NodeId> nodes;
  const auto add = [&](NodeId node) {
    if (std::find(nodes.begin(), nodes.end(), node) == nodes.end()) nodes.push_back(node);
  };
  for (const Step& step : trend.steps) {
    if (nodes.size() < room) add(step.node);
  }
  if (nodes.empty()) {
    TRY_ASSIGN(const std::vector<TopRow> all, top_rows(query, selection));
    std::vector<TopRow> rows = trim_rows(all, false, 0).rows;
    const TopOrder order{selection.nodes(), TopOrder::column_of(query.options)};
    for (const TopRow& row : sorted_page(rows, order, 0, std::min(room, rows.size())))
      add(row.node);
  }
  if (chosen != kNone<NodeId>) add(chosen);
  return nodes;
}

void write_step(JsonWriter& json, const Step& step) {
  json.field("first", step.first);
  json.field("run", step.run);
  json.field("end", step.end);
  json.field("before", step.change.before);
  json.field("after", step.change.after);
  json.field("compare_runs", step.compare_runs());
}

}  // namespace

Status runs_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  if (!query.profile.has_trials()) return fail("this profile was not loaded with -runs");
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<TrialValues> values, node_trial_values(query, selection));
  write_summary(json, selection);
  write_rows(json, "each_run", values->trials(), [&](const Trial& trial) {
    json.field("name", query.profile.runs[trial.run].name);
    json.field("side", trial.side == Side::kAfter ? "after" : "before");
  });
  const NodeId node = node_with_key(query, selection, parameters.text("key"));
  json.field("found", node != kNone<NodeId>);
  if (node == kNone<NodeId>) return {};
  json.object("flat", [&] { write_node_in_runs(json, *values, selection, node, false); });
  json.object("cum", [&] { write_node_in_runs(json, *values, selection, node, true); });
  return {};
}

Status trend_view(const Query& asked, const Parameters& parameters, JsonWriter& json) {
  const Query query = whole_history(asked);
  TRY_ASSIGN(const Paging paging, Paging::of(parameters));
  TRY_ASSIGN(const LabelPredicate search, search_of(parameters, query.environment));
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<Trend> trend, find_trend(query, selection));
  TRY_ASSIGN(const Shared<TrialValues> values, node_trial_values(query, selection));
  const NodeId chosen = node_with_key(query, selection, parameters.text("key"));
  TRY_ASSIGN(const std::vector<NodeId> charted, nodes_to_chart(query, selection, *trend, chosen));

  write_summary(json, selection);
  json.column("run_names", trend->runs);
  json.column("totals", values->series(CellId::kTotal));
  write_rows(json, "total_steps", trend->total_steps,
             [&](const Step& step) { write_step(json, step); });
  write_rows(json, "bands", charted, [&](NodeId node) {
    write_node_names(json, selection.nodes()[node]);
    json.column("values", values->series(node_cell(node, trend->by_cum)));
    json.array("steps", [&] {
      for (const Step& step : trend->steps) {
        if (step.node == node) json.object([&] { write_step(json, step); });
      }
    });
  });
  std::vector<std::reference_wrapper<const Step>> rows;
  for (const Step& step : trend->steps) {
    if (search(step.label)) rows.emplace_back(step);
  }
  write_rows(json, "rows", paging.page(rows), [&](const Step& step) {
    write_node(json, selection, step.node);
    write_step(json, step);
  });
  json.field("row_count", rows.size());
  return {};
}

}  // namespace profscope
