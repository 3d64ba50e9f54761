// A report as it is typed in the shell: "top10 -cum parse -runtime >file".
#pragma once

#include <span>
#include <string_view>

#include "profile/base/result.h"
#include "server/cli/run_report.h"

namespace profscope {

// Whether the first word of a line names a report.
bool is_report_command(std::string_view word);

// `job` holds the shell's settings. The words change only this copy of them.
Result<ReportJob> parse_report_command(std::span<const std::string_view> words, ReportJob job);

}  // namespace profscope
