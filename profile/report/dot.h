// The call graph in Graphviz's language.
#pragma once

#include <cstdint>
#include <string>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "profile/report/graph_report.h"

namespace profscope {

enum class DotStyle : uint8_t {
  kStandalone,  // with a legend, and labels that read as pprof's
  kEmbedded,    // compact, for a page that has a header and a background of its own
};

Result<GraphReport> make_drawing(const Query& query);

// The listed vertices have the ids node1, node2 and so on.
std::string write_dot(const GraphReport& drawing, const Options& options, DotStyle style);

}  // namespace profscope
