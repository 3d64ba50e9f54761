// The reports that need more than the engine: compression, Graphviz, symbols or the web assets.
#pragma once

#include <string>
#include <string_view>

#include "server/cli/report_table.h"

namespace profscope {

Result<Report> proto_report(const ReportInput& input);
Result<Report> top_proto_report(const ReportInput& input);
Result<Report> symbols_report(const ReportInput& input);
// The JSON of these two is the API's.
Result<Report> summary_as_text_or_json(const ReportInput& input);
Result<Report> list_as_text_or_json(const ReportInput& input);
Result<Report> page_report(const ReportInput& input);
// `format` is one of dot's.
Result<Report> graph_image(const ReportInput& input, std::string_view format);

}  // namespace profscope
