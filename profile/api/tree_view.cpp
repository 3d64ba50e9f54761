#include <algorithm>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/flame/box_noise.h"
#include "profile/query/flame/call_tree.h"

namespace profscope {
namespace {

// The rows are judged as a flame graph's boxes are, so that the two agree. The root comes first.
Result<std::vector<uint8_t>> find_noisy_rows(const Query& query, const Selection& selection,
                                             bool inverted, const std::vector<CallRow>& rows) {
  Flame flame{selection, FlameSide::kBoth, {FlameBox()}};
  for (const CallRow& row : rows) {
    flame.boxes.push_back({.node = row.node,
                           .depth = row.depth + 1,
                           .before = row.cum.before,
                           .recorded_after = row.cum.after});
  }
  return find_noisy_boxes(query, {.inverted = inverted}, flame);
}

void write_call_values(JsonWriter& json, const Selection& selection, const CallRow& row) {
  for (const auto& [name, values] : {std::pair("flat", row.flat), std::pair("cum", row.cum)}) {
    const int64_t after = selection.normalization(values.after);
    json.field(name, after - values.before);
    if (!selection.is_comparison) continue;
    json.field(fmt::format("before_{}", name), values.before);
    json.field(fmt::format("after_{}", name), after);
  }
}

}  // namespace

Status tree_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Paging paging, Paging::of(parameters));
  TRY_ASSIGN(const bool inverted, parameters.flag("inverted"));
  Query summing = query;
  summing.options.mean = false;  // means do not add up to their parent's
  TRY_ASSIGN(const Selection selection, select_samples(summing));
  TRY_ASSIGN(const Shared<CallTree> tree,
             build_call_tree(summing, selection, inverted, parameters.text("steps")));
  const std::vector<CallRow>& rows = tree->rows;
  std::vector<uint8_t> noisy;
  if (selection.is_comparison) {
    TRY_ASSIGN(noisy, find_noisy_rows(summing, selection, inverted, rows));
  }
  size_t found = tree->revealed.value_or(rows.size());
  if (const std::string_view id = parameters.text("find"); !id.empty()) {
    const auto has_id = [&](const CallRow& row) { return row.id == id; };
    found = static_cast<size_t>(std::find_if(rows.begin(), rows.end(), has_id) - rows.begin());
  }

  write_summary(json, selection);
  json.field("found", found < rows.size() ? static_cast<int64_t>(found) : -1);
  json.field("found_id", found < rows.size() ? rows[found].id : "");
  write_rows(json, "rows", paging.page(rows), [&](const CallRow& row) {
    write_node(json, selection, row.node);
    json.field("id", row.id);
    json.field("depth", row.depth);
    json.field("parent", row.parent);
    json.field("inlined", row.inlined);
    json.field("has_children", row.has_children);
    json.field("open", row.is_open);
    write_call_values(json, selection, row);
    if (!noisy.empty()) json.field("noise", noisy[&row - rows.data() + 1] != 0);
  });
  json.field("row_count", rows.size());
  return {};
}

}  // namespace profscope
