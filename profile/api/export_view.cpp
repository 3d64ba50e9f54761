// Reports for the browser to save as files.
#include <string>
#include <string_view>
#include <utility>

#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/report/flame_svg.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

struct ExportFormat {
  std::string_view name;
  ReportWriter* write;
  bool is_table = false;
};

constexpr ExportFormat kExportFormats[] = {
    {"top", top_report, true},
    {"compare", compare_report, true},
    {"trend", trend_report, true},
    {"tags", tags_report, true},
    {"series", series_report, true},
    {"spans", spans_report, true},
    {"folded", folded_report},
    {"folded_diff", folded_diff_report},
    {"chart", chart_report},
    {"dot", dot_report},
    {"hp", hp_report},
    {"speedscope", speedscope_report},
    {"trace_event", trace_event_report},
};

Result<std::string> exported_text(Query query, const Parameters& parameters) {
  const std::string_view name = parameters.text("format");
  if (name == "flamegraph") {
    TRY_ASSIGN(const FlameRequest request, flame_request_of(parameters));
    return write_flame_svg(query, request);
  }
  for (const ExportFormat& format : kExportFormats) {
    if (format.name != name) continue;
    if (format.is_table) {
      // The file has the rows that the view has.
      query.options.csv = !query.options.chart;
      if (!has_node_fraction(query.options, parameters)) query.options.nodefraction = 0;
    }
    TRY_ASSIGN(Report report, format.write(query, ""));
    return std::move(report.content);
  }
  return fail("there is no export format {}", quote(name));
}

}  // namespace

Status export_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const std::string text, exported_text(query, parameters));
  json.field("text", text);
  return {};
}

}  // namespace profscope
