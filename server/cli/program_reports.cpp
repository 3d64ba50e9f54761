#include "server/cli/program_reports.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/compression.h"
#include "profile/formats/pprof/writer.h"
#include "profile/host/process.h"
#include "profile/model/edit.h"
#include "profile/query/selection.h"
#include "profile/report/legend.h"
#include "server/assets.h"
#include "server/page/export.h"
#include "symbolize/symbolize.h"

namespace profscope {
namespace {

// As in pprof, this truncates where scale_values would round.
Status divide_values(Profile& profile, double divisor) {
  if (divisor <= 0 || divisor == 1) return {};
  const double ratio = 1 / divisor;
  bool overflowed = false;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (int64_t& value : chunk.values) {
      const double scaled = static_cast<double>(value) * ratio;
      overflowed |= std::abs(scaled) >= 0x1p63;
      if (!overflowed) value = static_cast<int64_t>(scaled);
    }
  });
  if (overflowed) return fail("-divide_by={} makes a value overflow 64 bits", divisor);
  return {};
}

void add_pan_and_zoom(std::string& svg) {
  const size_t end = svg.rfind("</svg>");
  if (end == std::string::npos) return;
  svg.insert(
      end, fmt::format("<script><![CDATA[\n{}]]></script>\n", find_asset("pan_zoom.js")->content));
}

}  // namespace

Result<std::string> encode_selection(const Query& query) {
  Query whole = query;
  whole.options.granularity = "addresses";
  TRY_ASSIGN(const Selection selection,
             select_samples(whole, {.time_label = true, .nodes = false}));
  Profile selected = to_profile(selection);
  if (selection.census) selected.comments.emplace_back(trim(census_legend(selection)));
  if (query.profile.time_label) {
    // The labels hold these times now, unless -taghide or -tagshow took them out.
    edit_chunks(selected, [](SampleChunk& chunk) { chunk.times.clear(); });
  }
  aggregate(selected, whole.options, "addresses");
  TRY(divide_values(selected, query.options.divide_by));
  // Not compacted: samples that cancel out still count in pprof's total.
  return gzip(encode_pprof(selected));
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

Result<Report> page_report(const ReportInput& input) {
  TRY_ASSIGN(SavedPage page, export_page(input.loaded, input.query, input.flags));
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
