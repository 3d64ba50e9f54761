// -compare: the totals before and after, then the nodes that changed most.
#include "profile/report/compare.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/query/code/line_alignment.h"
#include "profile/query/graph/graph.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/comparison.h"
#include "profile/report/changes.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

constexpr std::string_view kSingleRunNote =
    "with one run a side, this cannot see the machine's noise; record several and give -runs";

bool is_run_against_run(const Query& query, const TotalComparison& comparison) {
  if (!comparison.runs) return query.profile.is_comparison();
  return comparison.runs->sides.after.count + comparison.runs->sides.before.count < 3;
}

// Rows are trimmed by their share of all the change, so a small leak in a large heap stays.
std::vector<const ComparisonRow*> rows_worth_listing(const Comparison& comparison,
                                                     const Options& options) {
  const GraphShape shape = GraphShape::trimmed(options, GraphShape::Use::kTable);
  int64_t all_change = 0;
  for (const ComparisonRow& row : comparison.rows) all_change += std::abs(row.flat.amount());
  const int64_t cutoff = fraction_of(all_change, shape.node_fraction);

  std::vector<const ComparisonRow*> rows;
  for (const ComparisonRow& row : comparison.rows) {
    const Change& change = comparison.sorted_column(row);
    if (std::abs(change.amount()) < cutoff && (!comparison.runs || row.is_noise)) break;
    if (shape.node_count > 0 && static_cast<int64_t>(rows.size()) == shape.node_count) break;
    if (change.before != 0 || change.after != 0) rows.push_back(&row);
  }
  return rows;
}

std::vector<std::string> comparison_columns(const Comparison& comparison, const Options& options) {
  std::vector<std::string> columns{"before", "after", "change", "percent"};
  if (!wants_data(options)) {
    if (comparison.runs) columns.insert(columns.end() - 1, "95% ±");
    // For people the name goes last, where its length disturbs nothing.
    columns.insert(columns.end(), {"", "name"});
    return columns;
  }
  columns.insert(columns.begin(), "name");
  columns.emplace_back("noise");
  if (comparison.runs)
    columns.insert(columns.end(), {"low", "high", "percent_low", "percent_high"});
  return columns;
}

ReportTable comparison_table(const Comparison& comparison, const ChangeCells& cells_of,
                             const Options& options, const Selection& selection,
                             LineAlignment& edits) {
  std::vector<std::string> columns = comparison_columns(comparison, options);
  const ptrdiff_t after_edited = wants_data(options) ? 0 : 1;  // the name, for people
  if (edits.has_base_revision())
    columns.insert(columns.end() - after_edited, wants_data(options) ? "edited" : "");
  ReportTable table(std::move(columns));
  for (const ComparisonRow* row : rows_worth_listing(comparison, options)) {
    std::vector<Cell> cells = cells_of.change(comparison.sorted_column(*row));
    if (row->estimate && !wants_data(options)) {
      cells.insert(cells.end() - 1, cells_of.value(row->estimate->margin));
    }
    cells.push_back(Cell::flag(row->is_noise, row->is_noise ? "~" : ""));
    if (row->estimate && wants_data(options)) {
      for (Cell& cell : cells_of.interval(*row->estimate)) cells.push_back(std::move(cell));
    }
    cells.insert(wants_data(options) ? cells.begin() : cells.end(), Cell::text(row->label));
    if (edits.has_base_revision()) {
      const bool is_edited = edits.is_edited(selection.nodes()[row->node].name);
      cells.insert(cells.end() - after_edited, Cell::flag(is_edited, is_edited ? "edited" : ""));
    }
    table.add_row(std::move(cells));
  }
  return table;
}

std::string comparison_heading(const Comparison& comparison, const std::optional<Verdict>& verdict,
                               const Selection& selection, const Options& options) {
  const ValueFormat format(selection.type(), options);
  std::string out = fmt::format("{}\nType: {}{}\n", describe_total(comparison, format),
                                selection.mean ? "mean_" : "", selection.type().type);
  if (comparison.runs) out += describe_runs(*comparison.runs) + '\n';
  out += census_legend(selection) + filter_legend(options);
  if (options.normalize || selection.profile.normalized) out += "Scaled to the baseline's total\n";
  if (verdict && (comparison.runs || options.markdown))
    out += fmt::format("Verdict: {}\n", describe_verdict(*verdict));
  if (comparison.rows.empty()) return out + "Nothing changed\n";
  const std::string_view order =
      comparison.runs          ? "real changes first; ~ is within the variation between runs"
      : comparison.knows_noise ? "largest change first; ~ is within sampling noise"
                               : "largest change first";
  return out + fmt::format("{} values, {}\n", comparison.by_cum ? "Cumulative" : "Flat", order);
}

bool filters_the_total(Options options) {
  options.tagshow = options.taghide = Filter();           // they drop labels, not samples
  if (options.compare_range) options.time_range.clear();  // it chooses the sides
  return !filter_legend(options).empty();
}

}  // namespace

Result<std::string> check_max_increase(const Query& query) {
  if (query.options.max_increase.empty()) return std::string();
  Query quiet = query;
  quiet.environment.warn = [](const std::string&) {};  // the report has warned already
  TRY_ASSIGN(const Selection selection, select_samples(quiet, {.nodes = false}));
  TRY_ASSIGN(const Shared<TotalComparison> comparison, estimate_total(quiet, selection));
  TRY_ASSIGN(const std::optional<Verdict> verdict, judge_growth(quiet, selection, *comparison));
  if (query.options.normalize && !filters_the_total(query.options)) {
    return fail(
        "-max_increase has nothing to check: -normalize makes the totals equal; leave it out, or "
        "give a filter such as -focus to check a share of the total");
  }
  const auto& warn = query.environment.warn;
  if (is_run_against_run(query, *comparison)) warn(std::string(kSingleRunNote));
  if (selection.totals.magnitudes.after == 0) {
    warn("the filters match only the base; was the function renamed or inlined?");
  }
  if (verdict->kind == Verdict::Kind::kPass) return std::string();
  if (verdict->kind == Verdict::Kind::kInconclusive) {
    if (query.options.fail_inconclusive) return describe_verdict(*verdict);
    warn(describe_verdict(*verdict));
    return std::string();
  }
  const Change& total = comparison->total;
  const ValueFormat format(selection.type(), query.options);
  const std::string growth = total.before == 0 ? "new" : fmt::format("{:+.2f}%", total.percent());
  return fmt::format("{} went from {} to {} ({}), which is over -max_increase={}%",
                     selection.type().type, format(total.before), format(total.after), growth,
                     verdict->limit);
}

Result<Report> compare_report(const Query& query, std::string_view /*argument*/) {
  const Options& options = query.options;
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<Comparison> shared, compare_nodes(query, selection));
  const Comparison& comparison = *shared;
  TRY_ASSIGN(const std::optional<Verdict> verdict, judge_growth(query, selection, comparison));
  // A gate says this itself, whichever report it comes with.
  if (!verdict && is_run_against_run(query, comparison) && !measures_memory(selection.type())) {
    query.environment.warn(std::string(kSingleRunNote));
  }
  const ChangeCells cells_of(query, selection);
  const auto write_totals = [&](JsonWriter& json) {
    write_total_comparison(json, comparison, verdict, cells_of);
    cells_of.write_scale(json);
  };
  const std::string heading = comparison_heading(comparison, verdict, selection, options);
  if (!wants_data(options) && comparison.rows.empty())
    return Report{render_heading(options, heading)};
  TRY_ASSIGN(LineAlignment edits, LineAlignment::of_edits(query));
  return Report{comparison_table(comparison, cells_of, options, selection, edits)
                    .render(options, heading, write_totals)};
}

}  // namespace profscope
