#pragma once

#include <string_view>

#include "profile/query/options/options.h"

namespace profscope {

inline constexpr std::string_view kGranularities[] = {"functions", "filefunctions", "files",
                                                      "lines", "addresses"};

// Which parts of a location tell it from others.
struct Granularity {
  bool inlines = false;
  bool function = false;
  bool file = false;
  bool line = false;
  bool column = false;
  bool address = false;

  static Granularity of(const Options& options, std::string_view fallback) {
    const std::string_view name = options.granularity.empty() ? fallback : options.granularity;
    Granularity kept;
    kept.inlines = !options.noinlines;
    kept.function = name != "files";
    kept.file = name != "functions";
    kept.address = name == "addresses";
    kept.line = kept.address || name == "lines";
    kept.column = kept.line && (options.showcolumns || (kept.address && kept.inlines));
    return kept;
  }
};

}  // namespace profscope
