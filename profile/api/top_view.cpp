// The top table, and the search over its nodes.
#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/base/blocks.h"
#include "profile/base/text.h"
#include "profile/query/totals/top_rows.h"

namespace profscope {
namespace {

Result<TopOrder> top_order_of(const Selection& selection, const Options& options,
                              const Parameters& parameters) {
  const std::string_view by = parameters.text("order");
  if (!by.empty() && by != "name")
    return fail("invalid value {} for order: expected name", quote(by));
  TRY_ASSIGN(const bool reverse, parameters.flag("reverse"));
  using Column = TopOrder::Column;
  const Column column = by == "name"            ? Column::kName
                        : options.sort == "cum" ? Column::kCum
                                                : Column::kFlat;
  return TopOrder{selection.nodes(), column, reverse};
}

// The row's place in the whole order, or -1.
ptrdiff_t place_of(const NodeMarks& marks, const std::vector<TopRow>& rows, const TopOrder& order) {
  const auto wanted =
      std::find_if(rows.begin(), rows.end(), [&](const TopRow& row) { return marks[row.node]; });
  if (wanted == rows.end()) return -1;
  return std::count_if(rows.begin(), rows.end(),
                       [&](const TopRow& row) { return order(row, *wanted); });
}

// In parallel: shortening every name costs more than adding up the samples did.
void write_top_rows(JsonWriter& json, const Selection& selection, Executor& executor,
                    std::span<const TopRow> rows) {
  const auto blocks = reduce_blocks(executor, rows, 256, [&](std::span<const TopRow> block) {
    JsonWriter out;
    for (const TopRow& row : block) {
      out.object([&] {
        write_node(out, selection, row.node);
        out.field("flat", row.flat);
        out.field("cum", row.cum);
      });
    }
    return out.take();
  });
  size_t size = 0;
  for (const std::string& block : blocks) size += block.size() + 1;
  json.expect(size);
  json.array("rows", [&] {
    for (const std::string& block : blocks) json.raw(block);
  });
}

}  // namespace

Status top_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  Executor& executor = *query.environment.executor;
  TRY_ASSIGN(const Paging paging, Paging::of(parameters));
  TRY_ASSIGN(const LabelPredicate search, search_of(parameters, query.environment));
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const TopOrder order, top_order_of(selection, query.options, parameters));

  std::vector<TopRow> rows = top_rows(selection, executor);
  trim_rows(rows, selection, query.options, has_node_fraction(query.options, parameters));
  if (!parameters.text("q").empty()) {
    const NodeMarks matches = mark_nodes(selection, executor, search);
    std::erase_if(rows, [&](const TopRow& row) { return matches[row.node] == 0; });
  }

  write_summary(json, selection);
  if (const std::string_view key = parameters.text("find"); !key.empty()) {
    json.field("found", place_of(mark_key(selection, executor, key), rows, order));
  }
  write_top_rows(json, selection, executor,
                 sorted_page(rows, order, paging.first(rows.size()), paging.end(rows.size())));
  json.field("row_count", rows.size());
  return {};
}

Status search_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  Executor& executor = *query.environment.executor;
  TRY_ASSIGN(const LabelPredicate search, search_of(parameters, query.environment));
  TRY_ASSIGN(Selection selection, select_samples(query));
  write_summary(json, selection);

  const NodeMarks matches = mark_nodes(selection, executor, search);
  keep_samples_with(matches, selection, executor);
  int64_t value = 0;
  for (const SelectedPart& part : selection.parts) {
    for (const SelectedSample& sample : part.samples) value += sample.value;
  }
  std::vector<TopRow> rows = top_rows(selection, executor);
  std::erase_if(rows, [&](const TopRow& row) { return matches[row.node] == 0; });
  json.field("count", rows.size());
  json.field("value", value);
  json.column("keys",
              sorted_page(rows, {selection.nodes(), TopOrder::Column::kCum}, 0, rows.size()),
              [&](const TopRow& row) { return node_key(selection.nodes()[row.node].label()); });
  return {};
}

}  // namespace profscope
