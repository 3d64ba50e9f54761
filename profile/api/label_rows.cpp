#include "profile/api/label_rows.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/views.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/select/exact_filter.h"
#include "profile/query/totals/label_totals.h"

namespace profscope {
namespace {

constexpr int64_t kLabelValuesAtFirst = 20;

struct LabelRow {
  int64_t value = 0;
  const Label* label = nullptr;  // null for the samples that lack the key, and for folded values
  size_t folded = 0;
};

std::vector<LabelRow> label_rows(const Selection& selection, LabelKeyTotals& key,
                                 const LabelRowsRequest& request) {
  const size_t listed = request.folds ? set_one_offs_aside(key.values) : key.values.size();
  std::vector<LabelRow> rows;
  SideWeights rest;
  for (const LabelValueTotal& value : key.values) {
    if (rows.size() < listed) {
      rows.push_back({value.value, &value.label});
    } else {
      rest += value.weights;
    }
  }
  if (request.with_missing && key.missing != 0 &&
      (!request.search || request.search(LabelTexts::of_missing(key.key)))) {
    const auto is_lighter = [&](const LabelRow& row) {
      return std::abs(row.value) < std::abs(key.missing);
    };
    rows.insert(std::find_if(rows.begin(), rows.end(), is_lighter), {key.missing});
  }
  if (listed < key.values.size()) {
    rows.push_back({selection.net(rest).sum, nullptr, key.values.size() - listed});
  }
  return rows;
}

void write_label_row(JsonWriter& json, const Profile& profile, const LabelTexts& texts,
                     const LabelKeyTotals& key, const LabelRow& row) {
  if (row.label != nullptr) {
    json.field("text", texts.of(*row.label));
    json.field("filter", key.filter(profile, *row.label));
  } else if (row.folded == 0) {
    json.field("text", LabelTexts::of_missing(key.key));
    json.field("filter", fmt::format("{}{}", kMissingLabelPrefix, key.key));
  } else {
    json.field("text", one_offs_text(row.folded));
    json.field("filter", "");
  }
  json.field("value", row.value);
}

}  // namespace

void write_label_keys(JsonWriter& json, const Selection& selection,
                      const LabelRowsRequest& request) {
  const LabelTexts texts(selection.profile);
  json.array("labels", [&] {
    for (LabelKeyTotals& key : label_totals(selection)) {
      if (!request.key.empty() && key.key != request.key) continue;
      std::erase_if(key.values, [&](const LabelValueTotal& value) {
        return request.search && !request.search(texts.of(value.label));
      });
      const std::vector<LabelRow> rows = label_rows(selection, key, request);
      json.object([&] {
        json.field("key", key.key);
        json.field("unit", key.unit);
        json.field("total", key.total);
        json.field("count", key.values.size());
        json.field("row_count", rows.size());
        write_rows(json, "values", request.paging.page(rows), [&](const LabelRow& row) {
          write_label_row(json, selection.profile, texts, key, row);
        });
      });
    }
  });
}

Status labels_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  LabelRowsRequest request{.paging = {}, .key = parameters.text("key")};
  TRY_ASSIGN(request.paging, Paging::of(parameters, kLabelValuesAtFirst));
  TRY_ASSIGN(request.with_missing, parameters.flag("missing"));
  TRY_ASSIGN(request.folds, parameters.flag("fold"));
  if (!parameters.text("q").empty()) {
    TRY_ASSIGN(request.search, search_of(parameters, query.environment));
  }
  TRY_ASSIGN(const Selection selection, select_samples(query, {.nodes = false}));
  write_summary(json, selection);
  write_label_keys(json, selection, request);
  return {};
}

}  // namespace profscope
