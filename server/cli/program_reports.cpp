#include "server/cli/program_reports.h"

#include <utility>

#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/host/process.h"
#include "profile/report/listings.h"
#include "server/assets.h"
#include "server/export/page.h"
#include "server/export/proto.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {
namespace {

void add_pan_and_zoom(std::string& svg) {
  const size_t end = svg.rfind("</svg>");
  if (end == std::string::npos) return;
  svg.insert(
      end, fmt::format("<script><![CDATA[\n{}]]></script>\n", find_asset("pan_zoom.js")->content));
}

Result<Report> view_as_report(std::string_view view, const Query& query,
                              const Parameters& parameters) {
  TRY_ASSIGN(const std::string json, answer_view(view, query, parameters));
  return Report{json + '\n'};
}

}  // namespace

Result<Report> summary_as_text_or_json(const ReportInput& input) {
  if (!input.query.options.json) return summary_report(input.query, input.argument);
  return view_as_report("summary", input.query, {});
}

Result<Report> proto_report(const ReportInput& input) {
  TRY_ASSIGN(std::string bytes, encode_selection(input.query));
  return Report{std::move(bytes)};
}

Result<Report> top_proto_report(const ReportInput& input) {
  TRY_ASSIGN(const Profile rows, top_as_profile(input.query));
  return Report{gzip(encode_pprof(rows))};
}

Result<Report> symbols_report(const ReportInput& input) {
  const Options& options = input.query.options;
  if (options.csv) return fail("-symbols has no CSV form; use -json");
  const auto write = options.json ? symbols_json : symbols_text;
  return Report{write(*input.loaded.profile, input.loaded.symbols)};
}

Result<Report> list_as_text_or_json(const ReportInput& input) {
  if (!input.query.options.json) return list_report(input.query, input.argument);
  // For its error where nothing matches, and its warnings.
  TRY_ASSIGN(const Selection selection, select_samples(input.query));
  TRY_ASSIGN(const auto functions, matching_line_costs(selection, input.query, input.argument));
  // To the view, an empty expression asks for the hottest functions.
  const Parameters parameters{
      {{"match", input.argument.empty() ? "." : std::string(input.argument)},
       {"limit", std::to_string(functions.size())}}};
  return view_as_report("source", input.query, parameters);
}

Result<Report> page_report(const ReportInput& input) {
  const ProfileToSave profile{input.loaded, input.query};
  TRY_ASSIGN(SavedPage page, export_page({&profile, 1}, input.flags));
  if (!page.source_files.empty()) {
    input.query.environment.warn(
        "The page holds excerpts of these files; -no_source leaves them out:\n  " +
        join(page.source_files, "\n  "));
  }
  return Report{std::move(page.html)};
}

Result<Report> graph_image(const ReportInput& input, std::string_view format) {
  TRY_ASSIGN(const Report graph, dot_report(input.query, input.argument));
  Result<Completed> dot = run_command({{"dot", fmt::format("-T{}", format)}, graph.content});
  if (!dot) {
    return fail("{}; install Graphviz, or use -http or -html, which need none",
                dot.error().message);
  }
  if (dot->status != 0)
    return fail("dot failed with status {}: {}", dot->status, trim(dot->errors));
  if (!dot->errors.empty()) input.query.environment.warn(dot->errors);
  if (format == "svg") add_pan_and_zoom(dot->output);
  return Report{std::move(dot->output)};
}

}  // namespace profscope
