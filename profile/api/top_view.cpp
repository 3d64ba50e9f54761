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
  const auto column = by == "name" ? TopOrder::Column::kName : TopOrder::column_of(options);
  return TopOrder{selection.nodes(), column, reverse};
}

// Every node is listed until the user asks for fewer.
Result<std::vector<TopRow>> listed_rows(const Query& query, const Selection& selection,
                                        const Parameters& parameters) {
  const Options& options = query.options;
  const bool has_fraction = options.trim && has_node_fraction(options, parameters);
  TRY_ASSIGN(std::vector<TopRow> rows, top_rows(query, selection));
  rows = trim_rows(rows, options.drop_negative, has_fraction ? options.nodefraction : 0).rows;
  if (options.trim && options.nodecount > 0 && options.nodecount < std::ssize(rows)) {
    const auto count = static_cast<size_t>(options.nodecount);
    sorted_page(rows, {selection.nodes(), TopOrder::column_of(options)}, count, count);
    rows.resize(count);
  }
  return rows;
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
        out.field("flat", row.flat.value());
        out.field("cum", row.cum.value());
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

  TRY_ASSIGN(std::vector<TopRow> rows, listed_rows(query, selection, parameters));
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
  TRY_ASSIGN(std::vector<TopRow> rows, top_rows(query, selection));
  rows = trim_rows(rows, false, 0).rows;
  keep_stacks_with(matches, selection, executor);
  const BySide<SideTotal> total = total_of_stacks(selection, query.environment);

  std::erase_if(rows, [&](const TopRow& row) { return matches[row.node] == 0; });
  json.field("count", rows.size());
  json.field("value", selection.net({{total.after.weight, total.before.weight}}).sum);
  json.column("keys",
              sorted_page(rows, {selection.nodes(), TopOrder::Column::kCum}, 0, rows.size()),
              [&](const TopRow& row) { return node_key(selection.nodes()[row.node].label()); });
  return {};
}

}  // namespace profscope
