// The `labels` field, of a whole selection or of one node's samples.
#pragma once

#include <string_view>

#include "profile/api/view_parameters.h"
#include "profile/base/json_writer.h"

namespace profscope {

struct LabelRowsRequest {
  Paging paging;              // of each key's values
  std::string_view key{};     // empty for all
  LabelPredicate search{};    // may be null
  bool with_missing = false;  // a row for the samples that lack the key
  bool folds = false;         // one row for a great many values of one sample each
};

void write_label_keys(JsonWriter& json, const Selection& selection,
                      const LabelRowsRequest& request);

}  // namespace profscope
