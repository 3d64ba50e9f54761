// -trend: the steps in a history of runs.
#include "profile/query/totals/trend.h"

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/report/changes.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

ReportTable trend_table(const Trend& trend, const ChangeCells& cells_of, const Options& options) {
  ReportTable table(wants_data(options)
                        ? std::vector<std::string>{"name", "before", "after", "change", "percent",
                                                   "run", "file", "compare_runs", "is_total"}
                        : std::vector<std::string>{"before", "after", "change", "percent", "run",
                                                   "file", "name"});
  const auto add = [&](const Step& step) {
    const bool is_total = step.node == kNone<NodeId>;
    const std::string& file = trend.runs[step.run];
    std::vector<Cell> cells = cells_of.change(step.change);
    cells.push_back(Cell::number(static_cast<int64_t>(step.run) + 1));
    cells.push_back(Cell::text(wants_data(options) ? file : base_name(file)));
    if (wants_data(options)) {
      cells.insert(cells.end(), {Cell::text(step.compare_runs()), Cell::flag(is_total, "")});
    }
    cells.insert(wants_data(options) ? cells.begin() : cells.end(),
                 Cell::text(is_total ? "(total)" : step.label));
    table.add_row(std::move(cells));
  };
  for (const Step& step : trend.total_steps) add(step);
  int64_t rows_left = options.nodecount > 0 ? options.nodecount : INT64_MAX;
  for (const Step& step : trend.steps) {
    if (rows_left-- == 0) break;
    add(step);
  }
  return table;
}

}  // namespace

Result<Report> trend_report(const Query& asked, std::string_view /*argument*/) {
  const Query query = whole_history(asked);
  const Options& options = query.options;
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<Trend> trend, find_trend(query, selection));
  std::string heading = fmt::format(
      "{} runs, from {} to {}\nType: {}{}\n{}", trend->runs.size(), base_name(trend->runs.front()),
      base_name(trend->runs.back()), selection.type().type,
      trend->per_operation ? " per operation" : "", filter_legend(options));
  if (options.normalize) heading += "Each run is scaled to the mean total\n";
  if (trend->steps.empty() && trend->total_steps.empty() && !wants_data(options)) {
    return Report{
        render_heading(options, heading + "No cost stepped by more than the runs vary\n")};
  }
  heading += fmt::format("{} values, largest step first; the run is the first with the new cost\n",
                         trend->by_cum ? "Cumulative" : "Flat");
  const ChangeCells cells_of(query, selection);
  return Report{
      trend_table(*trend, cells_of, options).render(options, heading, [&](JsonWriter& json) {
        json.column("runs", trend->runs);
        json.field("per_operation", trend->per_operation);
        cells_of.write_scale(json);
      })};
}

}  // namespace profscope
