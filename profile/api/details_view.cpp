// One node's details, and the labels of it or of the whole selection.
#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/view_parameters.h"
#include "profile/api/views.h"
#include "profile/query/code/source_listing.h"
#include "profile/query/options/code_provider.h"
#include "profile/query/totals/label_totals.h"
#include "profile/query/totals/node_details.h"

namespace profscope {
namespace {

constexpr int64_t kDetailRows = 20;

void write_labels(JsonWriter& json, const Profile& profile, std::span<const LabelKeyTotals> keys,
                  const Paging& paging) {
  json.array("labels", [&] {
    for (const LabelKeyTotals& key : keys) {
      json.object([&] {
        json.field("key", key.key);
        json.field("unit", key.unit);
        json.field("total", key.total);
        json.field("count", key.values.size());
        write_rows(json, "values", paging.page(key.values), [&](const LabelValueTotal& value) {
          json.field("text", key.text(profile, value.label));
          json.field("value", value.value);
          json.field("filter", key.filter(profile, value.label));
        });
      });
    }
  });
}

// Reads each file once.
class LineTexts {
 public:
  explicit LineTexts(CodeProvider* code) : code_(code) {}

  const std::string* find(const NodeDetails::SampledLine& line, std::string_view function) {
    if (code_ == nullptr) return nullptr;
    const auto [file, is_new] = files_.try_emplace(line.file);
    if (is_new) file->second = code_->source(line.file, line.build_id);
    if (is_other_go_source(file->second, function, line.line, 0)) return nullptr;
    for (const SourceLine& candidate : file->second.lines) {
      if (candidate.number == line.line) return &candidate.text;
    }
    return nullptr;
  }

 private:
  CodeProvider* code_;
  std::map<std::string_view, SourceText> files_;
};

}  // namespace

Status labels_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, kDetailRows));
  TRY_ASSIGN(const LabelPredicate search, search_of(parameters, query.environment));
  TRY_ASSIGN(const Selection selection, select_samples(query, {.nodes = false}));
  std::vector<LabelKeyTotals> keys = label_totals(selection);
  if (const std::string_view wanted = parameters.text("key"); !wanted.empty()) {
    std::erase_if(keys, [&](const LabelKeyTotals& key) { return key.key != wanted; });
  }
  for (LabelKeyTotals& key : keys) {
    if (parameters.text("q").empty()) break;
    std::erase_if(key.values, [&](const LabelValueTotal& value) {
      return !search(key.text(selection.profile, value.label));
    });
  }
  write_summary(json, selection);
  write_labels(json, selection.profile, keys, paging);
  return {};
}

Status details_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  Executor& executor = *query.environment.executor;
  TRY_ASSIGN(const Paging paging, Paging::of(parameters, kDetailRows));
  TRY_ASSIGN(Selection selection, select_samples(query));
  write_summary(json, selection);
  const NodeMarks marks = mark_key(selection, executor, parameters.text("key"));
  keep_stacks_with(marks, selection, executor);
  TRY_ASSIGN(const NodeDetails details, node_details(selection, marks, query.environment));

  json.field("found", !details.cost.is_zero());
  if (details.cost.is_zero()) return {};
  const auto id = id_at<NodeId>(std::find(marks.begin(), marks.end(), 1) - marks.begin());
  const Node& node = selection.nodes()[id];
  const Profile& profile = selection.profile;
  write_node(json, selection, id);
  json.field("file", node.function == kNone<FunctionId>
                         ? node.object
                         : profile.text(profile.functions[node.function].file));
  write_cost(json, details.cost, selection.is_comparison);
  const auto write_neighbour = [&](const NodeDetails::Neighbour& neighbour) {
    write_node(json, selection, neighbour.node);
    json.field("value", neighbour.value);
  };
  write_rows(json, "callers", paging.page(details.callers), write_neighbour);
  write_rows(json, "callees", paging.page(details.callees), write_neighbour);
  LineTexts texts(query.environment.code);
  write_rows(json, "lines", paging.page(details.lines), [&](const NodeDetails::SampledLine& line) {
    json.field("file", line.file);
    json.field("line", line.line);
    if (const std::string* text = texts.find(line, node.name)) json.field("text", *text);
    write_cost(json, line.cost, selection.is_comparison);
  });
  write_labels(json, profile, label_totals(selection), paging);
  return {};
}

}  // namespace profscope
