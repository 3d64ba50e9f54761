// How URLs and searches name nodes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "profile/base/table.h"
#include "profile/query/options/query.h"
#include "profile/query/select/selection.h"

namespace profscope {

// Stands for a node's label in URLs: the same under any filter.
std::string node_key(std::string_view label);

using NodeMarks = Table<NodeId, uint8_t>;
using LabelPredicate = std::function<bool(std::string_view label)>;

// `accepts` is called from several threads.
NodeMarks mark_nodes(const NodeTable& table, Executor& executor, const LabelPredicate& accepts);
NodeMarks mark_nodes(const Selection& selection, Executor& executor, const LabelPredicate& accepts);
NodeMarks mark_key(const Selection& selection, Executor& executor, std::string_view key);

// Drops the stacks that have no marked node. The selection's totals stay as they were.
void keep_stacks_with(const NodeMarks& marks, Selection& selection, Executor& executor);

}  // namespace profscope
