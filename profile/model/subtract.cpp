#include <utility>
#include <vector>

#include "profile/model/edit.h"
#include "profile/model/merge.h"
#include "profile/model/merge_header.h"

namespace profscope {
namespace {

double column_total(const Profile& profile, const ColumnSource& column) {
  int64_t total = 0;
  for (const auto& chunk : profile.chunks) {
    for (size_t at = column.index; at < chunk->values.size(); at += profile.sample_types.size()) {
      total += chunk->values[at];
    }
  }
  return static_cast<double>(total) * column.factor;
}

Status normalize_to(Profile& profile, const Profile& base) {
  TRY_ASSIGN(const CommonTypes common, common_types(profile.sample_types, base.sample_types));
  std::vector<double> factors(profile.sample_types.size(), 1);
  for (size_t type = 0; type < common.types.size(); ++type) {
    // The total of a gauge means nothing; a query normalizes the two censuses that it compares.
    if (common.types[type].is_gauge) continue;
    const double total = column_total(profile, common.first[type]);
    factors[common.first[type].index] =
        total == 0 ? 0 : column_total(base, common.second[type]) / total;
  }
  profile.normalized = true;
  return scale_values(profile, factors);
}

}  // namespace

Result<Profile> subtract(Profile profile, Profile base, Subtraction how) {
  TRY(check_sums(profile));
  TRY(check_sums(base));
  if (!how.keep_sides && !(profile.censuses.empty() && base.censuses.empty())) {
    return fail("-base cannot subtract a series of censuses; use -diff_base");
  }
  if (how.keep_sides) set_label(base, kBaseLabelKey, "true");
  if (how.normalize) TRY(normalize_to(profile, base));
  TRY(scale_values(base, std::vector<double>(base.sample_types.size(), -1)));
  ProfileMerger merger;
  TRY(merger.add(std::exchange(profile, {})));
  TRY(merger.add(std::exchange(base, {})));
  Profile difference = std::move(merger).finish();
  TRY(check_sums(difference));
  if (how.keep_sides) {
    // It is a comparison even if the base has no sample to carry the mark.
    StringTable& strings = difference.strings;
    const Label mark = Label::of_text(strings.intern(kBaseLabelKey), strings.intern("true"));
    difference.label_sets.intern({&mark, 1});
  }
  return difference;
}

}  // namespace profscope
