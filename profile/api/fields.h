// The fields that several views share.
#pragma once

#include "profile/base/json_writer.h"
#include "profile/query/costs.h"
#include "profile/query/names.h"
#include "profile/query/node_keys.h"
#include "profile/query/selection.h"

namespace profscope {

// total, unit, type, decimals, whole_total, filtered_total; before and after in a comparison;
// census and base_census for a gauge.
void write_summary(JsonWriter& json, const Selection& selection);

// name, short, key and function.
void write_node_names(JsonWriter& json, const Node& node);

// Those, and the package and library that its colour comes from.
void write_node(JsonWriter& json, const Selection& selection, NodeId node);

// flat and cum; in a comparison also before_flat, after_flat, before_cum and after_cum.
void write_cost(JsonWriter& json, const Cost& cost, bool is_comparison);

}  // namespace profscope
