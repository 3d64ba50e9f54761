// The parameters that several views take beside the options.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/parameters.h"
#include "profile/base/result.h"
#include "profile/query/flame/flame.h"
#include "profile/query/options/query.h"
#include "profile/query/select/node_keys.h"

namespace profscope {

// `offset` and `limit`.
struct Paging {
  size_t offset = 0;
  size_t limit = 0;

  static Result<Paging> of(const Parameters& parameters, int64_t default_limit = INT32_MAX);
  // The page of a list with `count` rows.
  size_t first(size_t count) const { return std::min(offset, count); }
  size_t end(size_t count) const { return std::min(offset + limit, count); }
  template <class Row>
  std::span<const Row> page(const std::vector<Row>& rows) const {
    return {rows.data() + first(rows.size()), rows.data() + end(rows.size())};
  }
};

// `q`: literal and in any case, or with `regex` a regular expression. An empty one matches all.
Result<LabelPredicate> search_of(const Parameters& parameters, const Environment& environment);

// `width`, `zoom`, `from`, `to`, `inverted`, `upward`, `pivot` and `side`. It points into them.
Result<FlameRequest> flame_request_of(const Parameters& parameters);
std::string_view flame_side_name(FlameSide side);

// Whether the user set it: the API lists every node until it is asked not to.
bool has_node_fraction(const Options& options, const Parameters& parameters);

}  // namespace profscope
