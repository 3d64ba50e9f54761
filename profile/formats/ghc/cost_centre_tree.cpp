#include "profile/formats/ghc/cost_centre_tree.h"

#include <array>

namespace profscope {

CostCentreTree::CostCentreTree(ProfileBuilder& builder, const Limits& limits)
    : builder_(builder), budget_(limits) {
  Profile& profile = builder.profile();
  profile.sample_types = {{"time", "nanoseconds"}, {"alloc", "bytes"}, {"entries", "count"}};
  profile.default_sample_type = "time";
  profile.period_type = profile.sample_types[0];
}

Status CostCentreTree::add(size_t depth, LocationId frame, const NodeCosts& costs) {
  if (depth > path_.size()) return fail("a cost centre is indented too far to have a parent");
  TRY(budget_.spend(depth + 1));
  path_.resize(depth);
  path_.push_back(frame);

  std::array<int64_t, 3> values = {0, costs.bytes, costs.entries};
  if (__builtin_mul_overflow(costs.ticks, builder_.profile().period, values.data())) {
    return fail("{} ticks are too many", costs.ticks);
  }
  if (values == std::array<int64_t, 3>{}) return {};
  stack_.assign(path_.rbegin(), path_.rend());
  builder_.add_sample(stack_, values);
  return {};
}

}  // namespace profscope
