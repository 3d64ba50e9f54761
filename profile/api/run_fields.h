// The fields that views gain under -runs.
#pragma once

#include "profile/base/json_writer.h"
#include "profile/query/select/node_keys.h"
#include "profile/query/totals/comparison.h"

namespace profscope {

// margin, percent_low and percent_high; null where the runs give no bound.
void write_estimate(JsonWriter& json, const Estimate& estimate);

// Under -runs, the object `runs`: the counts, the estimate and `noise`.
void write_run_statistics(JsonWriter& json, const TotalComparison& comparison);

// The nodes whose cumulative change is noise. Empty unless runs are compared.
Result<NodeMarks> mark_noisy_nodes(const Query& query, const Selection& selection);

}  // namespace profscope
