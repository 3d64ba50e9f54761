#include "profile/query/options/options.h"

#include <utility>

namespace profscope {

std::vector<Option> option_table(Options& options) {
  Options& o = options;
  return {
      {"sample_index", "si", &o.sample_index, "TYPE", "Sample type to report, by name or number"},
      {"mean", "mean", &o.mean, "", "Divide each value by the first sample type, a count"},
      {"divide_by", "divide_by", &o.divide_by, "NUMBER", "Divide all values by this"},
      {"unit", "unit", &o.unit, "UNIT", "Unit to show values in, such as ms, MB or auto"},
      {"relative_percentages", "rel", &o.relative_percentages, "",
       "Take percentages of the filtered total"},

      {"focus", "f", &o.focus, "REGEX", "Keep only the samples with a matching frame"},
      {"ignore", "i", &o.ignore, "REGEX", "Drop the samples with a matching frame"},
      {"hide", "h", &o.hide, "REGEX", "Remove matching frames from the stacks"},
      {"show", "s", &o.show, "REGEX", "Remove all but matching frames from the stacks"},
      {"show_from", "sf", &o.show_from, "REGEX", "Start each stack at its outermost match"},
      {"prune_from", "prunefrom", &o.prune_from, "REGEX", "Remove what a matching frame calls"},
      {"tagfocus", "tf", &o.tagfocus, "FILTER",
       "Keep only the samples with a label: [KEY=]REGEX,... or [KEY=]RANGE, such as 64kb:1mb"},
      {"tagignore", "ti", &o.tagignore, "FILTER", "Drop the samples with a label, as in tagfocus"},
      {"tagshow", "ts", &o.tagshow, "REGEX", "Show only the labels with a matching key"},
      {"taghide", "th", &o.taghide, "REGEX", "Hide the labels with a matching key"},
      {"tagroot", "tagroot", &o.tagroot, "KEY,...", "Add label values as frames at the root"},
      {"tagleaf", "tagleaf", &o.tagleaf, "KEY,...", "Add label values as frames at the leaf"},
      {"own_code", "own", &o.own_code, "",
       "Fold library and runtime frames into the nearest caller of your own"},
      {"collapse_recursion", "collapse", &o.collapse_recursion, "",
       "Show a run of recursive calls once"},

      {"time_range", "t", &o.time_range, "START:END",
       "Keep the samples from START up to END, in seconds or with units; either may be left out"},
      {"thread_label", "thread_label", &o.thread_label, "KEY", "Label that tells threads apart"},
      {"span", "span", &o.span, "ID", "Keep only the samples of this span or trace"},
      {"census", "census", &o.census, "INDEX",
       "Census to report: from 0, a time such as 0.3s, or latest; by default the largest"},

      {"normalize", "norm", &o.normalize, "", "Scale the profile to the total of its base"},
      {"swap", "swap", &o.swap, "", "Exchange the two sides of a comparison"},
      {"compare_range", "compare_range", &o.compare_range, "",
       "Compare the time range with the rest of the profile"},
      {"base_census", "base_census", &o.base_census, "INDEX", "Census to compare with"},
      {"max_increase", "max_increase", &o.max_increase, "PERCENT",
       "Exit with status 3 if a comparison's filtered total grew by more"},
      {"fail_inconclusive", "fail_inconclusive", &o.fail_inconclusive, "",
       "Exit with status 3 also if the runs cannot decide -max_increase"},
      {"compare_runs", "compare_runs", &o.compare_runs, "FIRST-LAST:FIRST-LAST",
       "Compare two ranges of the runs of a history, counted from 1"},

      {"granularity", "g", &o.granularity, "functions|filefunctions|files|lines|addresses",
       "What counts as one node"},
      {"noinlines", "noinlines", &o.noinlines, "", "Count inlined calls as their callers"},
      {"showcolumns", "showcolumns", &o.showcolumns, "", "Tell the columns of a line apart"},
      {"source_path", "", &o.source_path, "FOLDERS", "Where to look for source files"},
      {"trim_path", "trim_path", &o.trim_path, "PREFIXES", "What to remove from source paths"},

      {"sort", "sort", &o.sort, "flat|cum", "Value to sort by"},
      {"nodecount", "n", &o.nodecount, "COUNT", "Show at most this many nodes"},
      {"nodefraction", "nf", &o.nodefraction, "FRACTION", "Hide nodes below this share"},
      {"edgefraction", "ef", &o.edgefraction, "FRACTION", "Hide edges below this share"},
      {"trim", "trim", &o.trim, "", "Honour nodecount, nodefraction and edgefraction"},
      {"call_tree", "calltree", &o.call_tree, "", "Give each call path its own node in graphs"},
      {"drop_negative", "dropneg", &o.drop_negative, "", "Leave out negative differences"},
      {"compact_labels", "compact", &o.compact_labels, "", "Print a short header"},
      {"intel_syntax", "intel", &o.intel_syntax, "", "Show x86 assembly in Intel syntax"},
      {"bands", "bands", &o.bands, "COUNT", "Bands to chart; the rest become one"},
      {"band_order", "band_order", &o.band_order, "size|variation|growth|name",
       "Which bands come first"},
      {"chart_style", "chart_style", &o.chart_style, "area|normalized|stream|lines",
       "How to draw bands"},
      {"csv", "csv", &o.csv, "", "Write a table as CSV, with unscaled values"},
      {"json", "json", &o.json, "", "Write a table as JSON, with unscaled values"},
      {"markdown", "markdown", &o.markdown, "", "Write a report as Markdown, for a pull request"},
      {"chart", "chart", &o.chart, "", "Draw the heap, or with -spans the spans, over time as SVG"},
  };
}

Result<Options> with_parameters(Options options, const Parameters& parameters) {
  Options defaults;
  const std::vector<Option> default_rows = option_table(defaults);
  for (const Option& option : option_table(options)) {
    bool seen = false;
    for (const auto& [name, value] : parameters.entries) {
      if (option.parameter.empty() || name != option.parameter) continue;
      Filter* const* filter = std::get_if<Filter*>(&option.field);
      if (!std::exchange(seen, true)) {
        TRY(option.set(value.empty() ? find_option(default_rows, option.flag)->value() : value));
      } else if (filter != nullptr && !value.empty()) {
        (*filter)->expressions.push_back(value);
      }
    }
  }
  return options;
}

Parameters to_parameters(Options options) {
  Options defaults;
  const std::vector<Option> default_rows = option_table(defaults);
  Parameters parameters;
  for (const Option& option : option_table(options)) {
    if (option.parameter.empty()) continue;
    if (Filter* const* filter = std::get_if<Filter*>(&option.field)) {
      for (const std::string& expression : (*filter)->expressions) {
        parameters.entries.emplace_back(option.parameter, expression);
      }
    } else if (option.value() != find_option(default_rows, option.flag)->value()) {
      parameters.entries.emplace_back(option.parameter, option.value());
    }
  }
  return parameters;
}

}  // namespace profscope
