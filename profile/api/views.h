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

ViewWriter meta_view;
ViewWriter totals_view;
ViewWriter top_view;
ViewWriter flame_view;
ViewWriter search_view;
ViewWriter details_view;
ViewWriter labels_view;
ViewWriter export_view;

ViewWriter graph_view;
ViewWriter peek_view;
ViewWriter compare_view;

ViewWriter source_view;
ViewWriter disasm_view;

ViewWriter activity_view;
ViewWriter heatmap_view;
ViewWriter timeline_view;

ViewWriter heap_view;
ViewWriter events_view;

}  // namespace profscope
