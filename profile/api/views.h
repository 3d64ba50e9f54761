// The JSON API, as the server and a saved page both answer it. See docs/api.md.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/json_writer.h"
#include "profile/base/parameters.h"
#include "profile/base/result.h"
#include "profile/query/options/query.h"

namespace profscope {

bool has_view(std::string_view view);

// The view's JSON. The parameters are set over the query's options.
Result<std::string> answer_view(std::string_view view, Query query, const Parameters& parameters);

// A view writes its fields into an object that is already open. The query holds the options;
// `parameters` is for the view's own.
using ViewWriter = Status(const Query& query, const Parameters& parameters, JsonWriter& json);

// Every view of the API. NAME_view answers /api/v1/NAME, so a new one is a function and a row.
#define PROFSCOPE_VIEWS(VIEW) \
  VIEW(meta)                  \
  VIEW(totals)                \
  VIEW(top)                   \
  VIEW(flame)                 \
  VIEW(tree)                  \
  VIEW(search)                \
  VIEW(node)                  \
  VIEW(details)               \
  VIEW(labels)                \
  VIEW(export)                \
  VIEW(graph)                 \
  VIEW(peek)                  \
  VIEW(compare)               \
  VIEW(runs)                  \
  VIEW(trend)                 \
  VIEW(summary)               \
  VIEW(source)                \
  VIEW(disasm)                \
  VIEW(activity)              \
  VIEW(heatmap)               \
  VIEW(timeline)              \
  VIEW(heap)                  \
  VIEW(events)

#define PROFSCOPE_DECLARE_VIEW(name) ViewWriter name##_view;
PROFSCOPE_VIEWS(PROFSCOPE_DECLARE_VIEW)

}  // namespace profscope
