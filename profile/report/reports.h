// Every report that the engine writes. server/cli/report_table.cpp gives each its flag.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

struct Report {
  std::string content;
};

// `argument` is the regular expression of the reports that take one.
using ReportWriter = Result<Report>(const Query& query, std::string_view argument);

ReportWriter summary_report;
ReportWriter top_report;
ReportWriter tree_report;
ReportWriter peek_report;
ReportWriter traces_report;
ReportWriter tags_report;
ReportWriter raw_report;
ReportWriter comments_report;
ReportWriter dot_report;
ReportWriter callgrind_report;
ReportWriter folded_report;
ReportWriter folded_diff_report;
ReportWriter flamegraph_report;
ReportWriter compare_report;
ReportWriter trend_report;

ReportWriter list_report;
ReportWriter weblist_report;
ReportWriter disasm_report;

ReportWriter speedscope_report;
ReportWriter trace_event_report;

ReportWriter series_report;
ReportWriter chart_report;
ReportWriter hp_report;
ReportWriter spans_report;
ReportWriter regions_report;

// The rows of -top as a profile with the sample types cum and flat, for -topproto.
Result<Profile> top_as_profile(const Query& query);

}  // namespace profscope
