// -spans: the time in each kind of named interval, as a table or drawn over time.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/escape.h"
#include "profile/model/event_names.h"
#include "profile/query/time/span_totals.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/time_plot.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

ReportTable spans_table(const SpanTotals& totals, const ValueFormat& format,
                        const Options& options) {
  const std::string unit = wants_data(options) ? "_ns" : "";
  std::vector<std::string> columns = {"label",       "count",       "total" + unit,
                                      "self" + unit, "mean" + unit, "max" + unit};
  if (totals.is_comparison) {
    columns.insert(columns.end(), {"before_count", "before_total" + unit, "change" + unit});
  }
  ReportTable table(std::move(columns));
  const auto time = [&](int64_t value) { return Cell::number(value, format(value)); };
  const auto count = [](int64_t value) { return Cell::number(value, std::to_string(value)); };
  int64_t rows_left = options.nodecount > 0 ? options.nodecount : INT64_MAX;
  for (const SpanRow& row : totals.rows) {
    if (rows_left-- == 0) break;
    const Durations& lengths = row.times.lengths;
    std::vector<Cell> cells = {Cell::text(row.label), count(lengths.count), time(row.times.total),
                               time(row.times.self),  time(lengths.mean()), time(lengths.max)};
    if (totals.is_comparison) {
      const int64_t change = row.times.total - row.before.total;
      cells.insert(cells.end(), {count(row.before.lengths.count), time(row.before.total),
                                 Cell::number(change, format.change(change))});
    }
    table.add_row(std::move(cells));
  }
  return table;
}

// Stretches that are less than a pixel apart become one bar, as dark as they are dense.
void paint_stretches(TimePlot& plot, std::vector<SpanRow::Stretch>& stretches, double top) {
  std::sort(stretches.begin(), stretches.end(),
            [](const auto& a, const auto& b) { return a.start < b.start; });
  for (size_t next = 0; next < stretches.size();) {
    const double left = plot.x(stretches[next].start);
    double right = left;
    double covered = 0;
    for (; next < stretches.size() && plot.x(stretches[next].start) < right + 1; ++next) {
      const double end = std::max(right, plot.x(stretches[next].end));
      covered += end - std::max(right, plot.x(stretches[next].start));
      right = end;
    }
    const double width = std::max(right - left, 1.0);
    plot.add(fmt::format(
        "<rect x=\"{:.1f}\" y=\"{}\" width=\"{:.1f}\" height=\"14\" opacity=\"{:.2f}\"/>\n", left,
        top, width, std::clamp(covered / width, 0.35, 1.0)));
  }
}

std::string spans_chart(SpanTotals& totals, const ValueFormat& format, const Query& query) {
  constexpr double kRowHeight = 20;
  const int64_t most_rows = query.options.nodecount > 0 ? query.options.nodecount : 200;
  const size_t row_count = totals.rows.size();
  if (static_cast<int64_t>(row_count) > most_rows)
    totals.rows.resize(static_cast<size_t>(most_rows));
  int64_t start = INT64_MAX;
  int64_t end = 0;
  for (const SpanRow& row : totals.rows) {
    for (const SpanRow::Stretch& stretch : row.stretches) {
      start = std::min(start, stretch.start);
      end = std::max(end, stretch.end);
    }
  }
  const TimePlot::Area area{320, 40, 840, kRowHeight * static_cast<double>(totals.rows.size())};
  TimePlot plot(area, std::min(start, end), end);
  for (size_t index = 0; index < totals.rows.size(); ++index) {
    SpanRow& row = totals.rows[index];
    const double top = area.top + kRowHeight * static_cast<double>(index) + 3;
    plot.text(area.left - 10, top + 11, row.label, 44, "text-anchor=\"end\"");
    plot.text(area.right() + 10, top + 11, format(row.times.total), 16);
    plot.add(fmt::format("<g fill=\"{}\"><title>{}</title>\n",
                         row.label.starts_with(kOutsideSpans) ? "#999" : chart_colour(index),
                         escape_markup(row.label)));
    paint_stretches(plot, row.stretches, top);
    plot.add("</g>\n");
  }
  std::string title = "Spans";
  if (totals.rows.size() < row_count) title += fmt::format(" ({} of {})", most_rows, row_count);
  if (const std::string_view job = job_of(query.profile); !job.empty())
    title.append(" of ").append(job);
  return std::move(plot).finish(title, 1280, area.bottom() + 36);
}

}  // namespace

Result<Report> spans_report(const Query& query, std::string_view /*argument*/) {
  const Options& options = query.options;
  if (query.profile.events.empty() && !find_sample_type(query.profile, kSpanType)) {
    return fail(
        "this profile has no intervals; -spans reads the START and STOP events of a GHC eventlog");
  }
  if (query.profile.has_trials()) {
    return fail(
        "-spans would add up the runs; for their means, give -compare -runs or -top -runs, "
        "with -sample_index=span");
  }
  TRY_ASSIGN(SpanTotals totals, total_spans(query, options.chart));
  const auto has_spans = [](const SpanRow& row) {
    return row.times.lengths.count + row.before.lengths.count > 0;
  };
  if (std::none_of(totals.rows.begin(), totals.rows.end(), has_spans)) {
    query.environment.warn(
        "no interval was found; -span_start and -span_stop set the prefixes that make one");
  }
  const ValueFormat format({std::string(kSpanType), "nanoseconds"}, options);
  if (options.chart) return Report{spans_chart(totals, format, query)};
  return Report{spans_table(totals, format, options).render(options, filter_legend(options))};
}

}  // namespace profscope
