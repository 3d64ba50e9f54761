// The fields that several views share.
#pragma once

#include <string>
#include <string_view>

#include "profile/base/json_writer.h"
#include "profile/query/selection.h"

namespace profscope {

// total, unit, type, decimals, whole_total, filtered_total; before and after in a comparison;
// census and base_census for a gauge.
void write_summary(JsonWriter& json, const Selection& selection);

// name, short, key and function.
void write_node_names(JsonWriter& json, const Node& node);

// A label with its function's name shortened.
std::string short_label(const Node& node);

// Stands for a node's label in URLs: the same under any filter.
std::string node_key(std::string_view label);

}  // namespace profscope
