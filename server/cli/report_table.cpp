#include "server/cli/report_table.h"

#include "server/cli/program_reports.h"

namespace profscope {
namespace {

template <ReportWriter* kWriter>
Result<Report> from_engine(const ReportInput& input) {
  return kWriter(input.query, input.argument);
}

Result<Report> svg_graph(const ReportInput& input) { return graph_image(input, "svg"); }
Result<Report> png_graph(const ReportInput& input) { return graph_image(input, "png"); }
Result<Report> pdf_graph(const ReportInput& input) { return graph_image(input, "pdf"); }
Result<Report> gif_graph(const ReportInput& input) { return graph_image(input, "gif"); }
Result<Report> ps_graph(const ReportInput& input) { return graph_image(input, "ps"); }

using enum ReportKind::Trait;
constexpr int kPprofTable = kTabular | kAsPprof;
constexpr int kListing = kTakesPattern | kNeedsCode;

// clang-format off
constexpr ReportKind kReportKinds[] = {
  {"summary", "Where to look first, and how far to trust the recording", summary_as_text_or_json,
   kNeedsCode | kJson | kMarkdown},
  {"top", "The functions that cost most", from_engine<top_report>, kPprofTable | kMarkdown},
  {"text", "The same as top", from_engine<top_report>, kPprofTable | kMarkdown},
  {"tree", "Each function with its callers and callees", from_engine<tree_report>, kPprofTable},
  {"peek", "The callers and callees of the matching functions", from_engine<peek_report>,
   kTakesPattern | kPprofTable},
  {"traces", "Every sample with its stack", from_engine<traces_report>, kPprofTable},
  {"tags", "The labels and what each value costs", from_engine<tags_report>, kPprofTable},
  {"raw", "The whole profile as text", from_engine<raw_report>, kAsPprof},
  {"comments", "The profile's comments", from_engine<comments_report>},
  {"compare", "Each function before and after, with -diff_base", from_engine<compare_report>,
   kTabular | kMarkdown | kNeedsCode},
  {"trend", "Where in a history of runs a function's cost stepped up or down",
   from_engine<trend_report>, kTabular | kMarkdown},
  {"symbols", "Which binaries were found, and where they were sought", symbols_report, kTabular},

  {"list", "The source of the matching functions, line by line", list_as_text_or_json,
   kListing | kJson},
  {"disasm", "The assembly of the matching functions", from_engine<disasm_report>, kListing},
  {"weblist", "Their source and assembly, in a browser", from_engine<weblist_report>, kListing,
   "html", kBrowser},

  {"html", "The whole web UI as one file", page_report, kNeedsCode, "html"},
  {"flamegraph", "A flame graph as SVG", from_engine<flamegraph_report>, kPlain, "svg"},
  {"folded", "One line for each stack: a;b;c VALUE", from_engine<folded_report>},
  {"folded_diff", "One line for each stack of a comparison: a;b;c BEFORE AFTER",
   from_engine<folded_diff_report>},
  {"proto", "The profile as gzipped profile.proto", proto_report, kAsPprof, "pb.gz"},
  {"topproto", "The rows of top as gzipped profile.proto", top_proto_report, kAsPprof, "pb.gz"},
  {"callgrind", "The call graph in callgrind's format", from_engine<callgrind_report>, kPlain,
   "callgraph.out"},
  {"speedscope", "JSON for speedscope", from_engine<speedscope_report>, kPlain, "speedscope.json"},
  {"trace_event", "JSON for Perfetto", from_engine<trace_event_report>, kPlain, "json"},

  {"dot", "The call graph in Graphviz's DOT", from_engine<dot_report>, kAsPprof},
  {"svg", "The call graph as SVG, through dot", svg_graph, kPlain, "svg"},
  {"png", "The call graph as PNG, through dot", png_graph, kPlain, "png"},
  {"pdf", "The call graph as PDF, through dot", pdf_graph, kPlain, "pdf"},
  {"gif", "The call graph as GIF, through dot", gif_graph, kPlain, "gif"},
  {"ps", "The call graph as PostScript, through dot", ps_graph, kPlain, "ps"},
  {"web", "The call graph in a browser", svg_graph, kPlain, "svg", kBrowser},
  {"eog", "The call graph in eog", svg_graph, kPlain, "svg", "eog"},
  {"evince", "The call graph in evince", pdf_graph, kPlain, "pdf", "evince"},
  {"gv", "The call graph in gv", ps_graph, kPlain, "ps", "gv --noantialias"},
  {"kcachegrind", "The call graph in KCachegrind", from_engine<callgrind_report>, kPlain, "grind",
   "kcachegrind"},

  {"series", "Each band of a heap over time, as CSV", from_engine<series_report>, kTabular},
  {"chart", "A heap over time as SVG; with -spans, the spans", from_engine<chart_report>, kPlain,
   "svg"},
  {"hp", "A heap over time in GHC's .hp format", from_engine<hp_report>},
  {"spans", "The time in each named interval of an eventlog", from_engine<spans_report>, kTabular},
  {"regions", "The regions measured under GDB", from_engine<regions_report>, kTabular},
};
// clang-format on

}  // namespace

std::span<const ReportKind> report_table() { return kReportKinds; }

const ReportKind* find_report(std::string_view name) {
  for (const ReportKind& kind : kReportKinds) {
    if (kind.name == name) return &kind;
  }
  return nullptr;
}

}  // namespace profscope
