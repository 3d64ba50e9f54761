// The fields that several views share.
#pragma once

#include <span>
#include <string_view>

#include "profile/base/json_writer.h"
#include "profile/query/code/source_listing.h"
#include "profile/query/names/names.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/costs.h"

namespace profscope {

// An array with an object for each row, whose fields `write` writes.
template <class Rows, class Write>
void write_rows(JsonWriter& json, std::string_view name, const Rows& rows, Write write) {
  json.array(name, [&] {
    for (const auto& row : rows) json.object([&] { write(row); });
  });
}

inline std::string_view marker_kind_name(const Marker& marker) {
  return marker.kind == Marker::Kind::kMarker ? "marker" : "message";
}

// total, unit, type, decimals, whole_total, filtered_total; before and after in a comparison;
// census and base_census for a gauge.
void write_summary(JsonWriter& json, const Selection& selection);

// name, short, key and function.
void write_node_names(JsonWriter& json, const Node& node);

// Those, and the package and library that its colour comes from.
void write_node(JsonWriter& json, const Selection& selection, NodeId node);

// flat and cum; in a comparison also before_flat, after_flat, before_cum and after_cum.
void write_cost(JsonWriter& json, const Cost& cost, bool is_comparison);

// lines: each with file, line and a cost; text and edit where it has them.
void write_quoted_lines(JsonWriter& json, std::span<const QuotedLine> lines, bool is_comparison);

}  // namespace profscope
