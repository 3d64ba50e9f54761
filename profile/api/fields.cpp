#include "profile/api/fields.h"

#include <string>

#include "profile/query/totals/comparison.h"
#include "profile/report/table.h"

namespace profscope {

void write_summary(JsonWriter& json, const Selection& selection) {
  write_value_fields(json, selection);
  json.field("whole_total", selection.totals.whole);
  json.field("filtered_total", selection.totals.net());
  if (selection.mean && !selection.is_comparison) {
    json.field("filtered_mean", selection.totals.filtered.after.value());
  }
  if (const Result<Change> change = compare_totals(selection)) {
    json.field("before", change->before);
    json.field("after", change->after);
  }
}

void write_node_names(JsonWriter& json, const Node& node) {
  const std::string label = node.label();
  json.field("name", label);
  json.field("short", short_label(node));
  json.field("key", node_key(label));
  json.field("function", node.name);
}

void write_node(JsonWriter& json, const Selection& selection, NodeId node) {
  write_node_names(json, selection.nodes()[node]);
  const CodeOrigin origin = code_origin(selection.profile, selection.nodes()[node]);
  json.field("package", origin.package);
  json.field("library", +origin.is_library);
}

void write_cost(JsonWriter& json, const Cost& cost, bool is_comparison) {
  json.field("flat", cost.flat());
  json.field("cum", cost.cum());
  if (!is_comparison) return;
  json.field("before_flat", cost.before.flat.value());
  json.field("after_flat", cost.after.flat.value());
  json.field("before_cum", cost.before.cum.value());
  json.field("after_cum", cost.after.cum.value());
}

void write_quoted_lines(JsonWriter& json, std::span<const QuotedLine> lines, bool is_comparison) {
  write_rows(json, "lines", lines, [&](const QuotedLine& line) {
    json.field("file", line.function.written_file);
    json.field("line", line.number);
    if (line.text) json.field("text", *line.text);
    if (line.edit != LineEdit::kNone) json.field("edit", line_edit_name(line.edit));
    write_cost(json, line.cost, is_comparison);
  });
}

}  // namespace profscope
