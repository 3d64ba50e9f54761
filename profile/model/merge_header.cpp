#include "profile/model/merge_header.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>

#include "profile/base/text.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

std::string describe_types(std::span<const SampleType> types) {
  std::vector<std::string> names;
  for (const SampleType& type : types) names.push_back(type.type + "/" + type.unit);
  return join(names, " ");
}

// How many steps of `to` make one step of `from`.
std::optional<double> step_ratio(const SampleType& from, const SampleType& to) {
  const std::optional<double> ratio = unit_ratio(from.unit, to.unit);
  if (!ratio || from.is_gauge != to.is_gauge) return std::nullopt;
  return *ratio * std::pow(10.0, to.decimals - from.decimals);
}

Status merge_period(Profile& merged, const Profile& added) {
  std::string_view ours = merged.period_type.type;
  std::string_view theirs = added.period_type.type;
  if (ours.empty() && merged.period_type.unit.empty()) merged.period_type = added.period_type;
  consume_suffix(ours, "s");
  consume_suffix(theirs, "s");
  int64_t period = added.period;
  if (!ours.empty() && !theirs.empty()) {
    const std::optional<double> ratio = unit_ratio(added.period_type.unit, merged.period_type.unit);
    if (ours != theirs || !ratio) {
      return fail("incompatible period types {} and {}", describe_types({&merged.period_type, 1}),
                  describe_types({&added.period_type, 1}));
    }
    const bool fits =
        *ratio < 1 ? scale_exactly(merged.period, 1 / *ratio) : scale_exactly(period, *ratio);
    if (!fits) return fail("the period does not fit in 64 bits");
    if (*ratio < 1) merged.period_type.unit = added.period_type.unit;
  }
  merged.period = std::max(merged.period, period);
  return {};
}

void append_new(std::vector<std::string>& known, const std::vector<std::string>& added) {
  for (const std::string& text : added) {
    if (std::find(known.begin(), known.end(), text) == known.end()) known.push_back(text);
  }
}

// Otherwise two recordings of different events would be compared by their counts of samples, with
// no word of it.
void note_lost_default_type(Profile& merged, const Profile& added) {
  const auto lacks = [](const Profile& profile, const std::string& type) {
    return !type.empty() && std::none_of(profile.sample_types.begin(), profile.sample_types.end(),
                                         [&](const SampleType& own) { return own.type == type; });
  };
  for (const std::string& type : {merged.default_sample_type, added.default_sample_type}) {
    if (!lacks(merged, type) && !lacks(added, type)) continue;
    append_new(merged.notes, {fmt::format("not every profile has the sample type {}, so it is "
                                          "left out; only the types that all have are kept",
                                          quote(type))});
  }
}

std::vector<Census> merge_censuses(const std::vector<Census>& a, const std::vector<Census>& b) {
  std::vector<Census> merged;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(merged),
                 [](const Census& x, const Census& y) { return x.time < y.time; });
  return merged;
}

}  // namespace

Result<CommonTypes> common_types(std::span<const SampleType> first,
                                 std::span<const SampleType> second) {
  CommonTypes common;
  for (size_t index = 0; index < first.size(); ++index) {
    const SampleType& ours = first[index];
    const auto same_name = [&](const SampleType& type) { return type.type == ours.type; };
    // Its own position first, in case two types share a name.
    const auto theirs = index < second.size() && same_name(second[index])
                            ? second.begin() + static_cast<ptrdiff_t>(index)
                            : std::find_if(second.begin(), second.end(), same_name);
    if (theirs == second.end()) continue;
    const std::optional<double> ratio = step_ratio(*theirs, ours);
    if (!ratio) {
      return fail("incompatible sample types {} and {}", describe_types({&ours, 1}),
                  describe_types({&*theirs, 1}));
    }
    const SampleType& finer = common.types.emplace_back(*ratio < 1 ? *theirs : ours);
    common.first.push_back({index, *step_ratio(ours, finer)});
    common.second.push_back(
        {static_cast<size_t>(theirs - second.begin()), *step_ratio(*theirs, finer)});
  }
  if (common.types.empty() && !(first.empty() && second.empty())) {
    return fail("the profiles have no sample type in common: one has {}, another {}",
                describe_types(first), describe_types(second));
  }
  return common;
}

Status merge_header(Profile& merged, const Profile& added, bool is_first) {
  if (is_first) {
    merged.drop_frames = added.drop_frames;
    merged.keep_frames = added.keep_frames;
  } else {
    note_lost_default_type(merged, added);
  }
  TRY(merge_period(merged, added));
  if (merged.time_nanos == 0 || (added.time_nanos != 0 && added.time_nanos < merged.time_nanos)) {
    merged.time_nanos = added.time_nanos;
  }
  if (__builtin_add_overflow(merged.duration_nanos, added.duration_nanos, &merged.duration_nanos) ||
      __builtin_add_overflow(merged.before_duration_nanos, added.before_duration_nanos,
                             &merged.before_duration_nanos)) {
    return fail("the durations add up to more than 64 bits can hold");
  }
  merged.start_time = is_first ? added.start_time : std::min(merged.start_time, added.start_time);
  if (merged.default_sample_type.empty()) merged.default_sample_type = added.default_sample_type;
  if (merged.doc_url.empty()) merged.doc_url = added.doc_url;
  append_new(merged.comments, added.comments);
  append_new(merged.notes, added.notes);
  merged.embedded_sources.insert(added.embedded_sources.begin(), added.embedded_sources.end());
  merged.censuses = merge_censuses(merged.censuses, added.censuses);
  merged.time_is_sample_end |= added.time_is_sample_end;
  merged.normalized |= added.normalized;
  return {};
}

}  // namespace profscope
