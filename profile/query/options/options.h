// Everything that shapes a query. The table in options.cpp says what each field means.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/base/parameters.h"
#include "profile/base/result.h"
#include "profile/query/options/option_table.h"

namespace profscope {

struct Options {
  // Which values.
  std::string sample_index;
  bool mean = false;
  double divide_by = 1;
  std::string unit = "minimum";
  bool relative_percentages = false;

  // Which samples and frames.
  Filter focus;
  Filter ignore;
  Filter hide;
  Filter show;
  Filter show_from;
  Filter prune_from;
  Filter tagfocus;
  Filter tagignore;
  Filter tagshow;
  Filter taghide;
  std::string tagroot;
  std::string tagleaf;
  bool own_code = false;
  bool collapse_recursion = false;

  // When.
  std::string time_range;
  std::string thread_label;
  std::string span;
  std::string census;

  // Comparing.
  bool normalize = false;
  bool swap = false;
  bool compare_range = false;
  std::string base_census;
  std::string max_increase;
  bool fail_inconclusive = false;
  std::string compare_runs;

  // What counts as one node.
  std::string granularity;  // empty: the report's own, which is mostly "functions"
  bool noinlines = false;
  bool showcolumns = false;
  std::string source_path;
  std::string trim_path;
  // No flag sets this. The API's frames of labels read as the labels do; a report's are pprof's.
  bool readable_pseudo_frames = false;

  // How much is shown, and how.
  std::string sort = "flat";
  int64_t nodecount = -1;  // negative: the report's own
  double nodefraction = 0.005;
  double edgefraction = 0.001;
  bool trim = true;
  bool call_tree = false;
  bool drop_negative = false;
  bool compact_labels = false;
  bool intel_syntax = false;
  int64_t bands = 15;
  std::string band_order;  // empty: by growth for snapshots, else by size
  std::string chart_style = "area";
  bool csv = false;
  bool json = false;
  bool markdown = false;
  bool chart = false;
};

// The rows point into `options`.
std::vector<Option> option_table(Options& options);

// `options` with the URL's parameters set over it. Others, such as a view's own, are ignored.
Result<Options> with_parameters(Options options, const Parameters& parameters);

// The parameters that differ from the defaults.
Parameters to_parameters(Options options);

}  // namespace profscope
