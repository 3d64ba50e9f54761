// -compare: the totals before and after, then the nodes that changed most.
#include "profile/report/compare.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/query/graph/graph.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/comparison.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

// "-54%", "+2.5%", "+0.031%", "0%", "new".
std::string percent_change_text(const Change& change) {
  const double percent = change.percent();
  if (std::isinf(percent)) return "new";
  if (percent == 0) return "0%";
  if (std::abs(percent) < 9.95) return fmt::format("{:+.2g}%", percent);
  const bool is_nearly_gone = percent < -99 && change.after > 0;
  return is_nearly_gone ? "-99%" : fmt::format("{:+.0f}%", percent);
}

Result<std::string> check_growth(const Change& total, const Selection& selection,
                                 const Options& options) {
  if (options.max_increase.empty()) return std::string();
  TRY_ASSIGN(const double limit, parse_max_increase(options.max_increase));
  if (total.percent() <= limit) return std::string();
  const ValueFormat format(selection.type(), options);
  const std::string growth = total.before == 0 ? "new" : fmt::format("{:+.2f}%", total.percent());
  return fmt::format("{} went from {} to {} ({}), which is over -max_increase={}%",
                     selection.type().type, format(total.before), format(total.after), growth,
                     limit);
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
    if (std::abs(change.amount()) < cutoff) break;
    if (shape.node_count > 0 && static_cast<int64_t>(rows.size()) == shape.node_count) break;
    if (change.before != 0 || change.after != 0) rows.push_back(&row);
  }
  return rows;
}

ReportTable comparison_table(const Comparison& comparison, const Selection& selection,
                             const Options& options) {
  const ValueFormat format(selection.type(), options);
  const int decimals = selection.type().decimals;
  // For people the name goes last, where its length disturbs nothing.
  ReportTable table(
      wants_data(options)
          ? std::vector<std::string>{"name", "before", "after", "change", "percent", "noise"}
          : std::vector<std::string>{"before", "after", "change", "percent", "", "name"});
  for (const ComparisonRow* row : rows_worth_listing(comparison, options)) {
    const Change& change = comparison.sorted_column(*row);
    std::vector<Cell> cells{
        Cell::number(change.before, format(change.before), decimals),
        Cell::number(change.after, format(change.after), decimals),
        Cell::number(change.amount(), format.change(change.amount()), decimals),
        Cell::real(std::round(change.percent() * 100) / 100, percent_change_text(change)),
        Cell::flag(row->is_noise, row->is_noise ? "~" : "")};
    cells.insert(wants_data(options) ? cells.begin() : cells.end(), Cell::text(row->label));
    table.add_row(std::move(cells));
  }
  return table;
}

std::string comparison_heading(const Comparison& comparison, const Selection& selection,
                               const Options& options) {
  const ValueFormat format(selection.type(), options);
  const Change& total = comparison.total;
  std::string out =
      fmt::format("{} -> {} ({})\nType: {}{}\n", format(total.before), format(total.after),
                  percent_change_text(total), selection.mean ? "mean_" : "", selection.type().type);
  out += census_legend(selection) + filter_legend(options);
  if (options.normalize || selection.profile.normalized) out += "Scaled to the baseline's total\n";
  if (comparison.rows.empty()) return out + "Nothing changed\n";
  return out + fmt::format("{} values, largest change first{}\n",
                           comparison.by_cum ? "Cumulative" : "Flat",
                           comparison.knows_noise ? "; ~ is within sampling noise" : "");
}

}  // namespace

Result<double> parse_max_increase(std::string_view text) {
  std::string_view number = text;
  consume_suffix(number, "%");
  if (const std::optional<double> percent = parse_double(number)) return *percent;
  return fail("-max_increase={} is not a percentage such as 5%", text);
}

Result<std::string> check_max_increase(const Query& query) {
  if (query.options.max_increase.empty()) return std::string();
  TRY_ASSIGN(const Selection selection, select_samples(query, {.nodes = false}));
  TRY_ASSIGN(const Change total, compare_totals(selection));
  return check_growth(total, selection, query.options);
}

Result<Report> compare_report(const Query& query, std::string_view /*argument*/) {
  const Options& options = query.options;
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const Shared<Comparison> shared, compare_nodes(query, selection));
  const Comparison& comparison = *shared;
  Report report;
  TRY_ASSIGN(report.failed_check, check_growth(comparison.total, selection, options));
  const auto write_totals = [&](JsonWriter& json) {
    json.field("before", comparison.total.before);
    json.field("after", comparison.total.after);
    json.field("change", comparison.total.amount());
    json.field("percent", std::round(comparison.total.percent() * 100) / 100);
    write_value_fields(json, selection);
  };
  report.content = comparison_heading(comparison, selection, options);
  if (wants_data(options) || !comparison.rows.empty()) {
    report.content = comparison_table(comparison, selection, options)
                         .render(options, report.content, write_totals);
  }
  return report;
}

}  // namespace profscope
