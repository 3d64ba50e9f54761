// A call tree as the rows of a table. Only the rows that are open have their children listed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/select/selection.h"

namespace profscope {

struct CallRow {
  NodeId node{};
  std::string id;  // stands for its path in URLs
  uint32_t depth = 0;
  int64_t parent = -1;  // a row's index
  bool inlined = false;
  bool has_children = false;
  bool is_open = false;
  BySide<int64_t> flat{};  // as recorded
  BySide<int64_t> cum{};
};

struct CallTree {
  // Each before its children. The heaviest child is first, or in a comparison the most changed.
  std::vector<CallRow> rows;
  std::optional<size_t> revealed;  // the row that "_KEY" leads to

  size_t bytes() const { return rows.size() * sizeof(CallRow); }
};

// `steps` are what the user did, joined by dots, and a later one overrides an earlier: "ID" opens a
// row, "-ID" closes it, "*ID" opens the heaviest path below it, and "_KEY" the path to a node's
// heaviest row. A top-down tree begins with the start of its heaviest path open.
Result<Shared<CallTree>> build_call_tree(const Query& query, const Selection& selection,
                                         bool inverted, std::string_view steps);

}  // namespace profscope
