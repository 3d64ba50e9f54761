#include "profile/formats/otlp/samples.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/pprof/wire.h"
#include "profile/model/edit.h"
#include "profile/model/units.h"

namespace profscope::otlp {
namespace {

SampleType type_of(const proto::ValueType& type, const Dictionary& dictionary) {
  return {std::string(dictionary.text(type.type())), std::string(dictionary.unit(type.unit()))};
}

// The nanoseconds of CPU time between two samples, or 0 if the period is of something else.
int64_t cpu_period_of(const SampleType& period_type, int64_t period) {
  const std::optional<double> ratio = unit_ratio(period_type.unit, "ns");
  return period_type.type == "cpu" && ratio && period > 0 && scale_exactly(period, *ratio) ? period
                                                                                           : 0;
}

}  // namespace

Status SampleGatherer::add(const proto::Message& message, Layout layout) try {
  Dictionary dictionary(message.dictionary(), builder_, mappings_);
  for (const proto::ResourceProfiles& resource : message.resources()) {
    std::vector<Label> labels;
    dictionary.add_resource(resource.resource(), labels);
    for (const proto::ScopeProfiles& scope : resource.scopes()) {
      for (const proto::Profile& profile : scope.profiles()) {
        add_profile(profile, layout, dictionary, labels);
      }
    }
  }
  ++messages_;
  return {};
} catch (const std::runtime_error& problem) {
  return Error{problem.what()};
}

SampleGatherer::Group& SampleGatherer::group_of(const SampleType& type) {
  constexpr size_t kMostTypes = 256;
  SampleType shown = type;
  for (Group& group : groups_) {
    if (group.type.type != type.type) continue;
    if (group.type.unit == type.unit) return group;
    shown.type = fmt::format("{}_{}", type.type, type.unit);  // reports choose a type by its name
  }
  if (groups_.size() == kMostTypes) malformed("there are more than {} sample types", kMostTypes);
  const bool counts_samples = type.type == "samples" && type.unit == "count";
  groups_.push_back({type, SampleGroup({shown, {"cpu", "nanoseconds"}}), counts_samples});
  return groups_.back();
}

void SampleGatherer::add_profile(const proto::Profile& profile, Layout layout,
                                 Dictionary& dictionary, std::vector<Label> shared_labels) {
  Profile& header = builder_.profile();
  Group& group = group_of(type_of(profile.sample_type(), dictionary));
  const SampleType period_type = type_of(profile.period_type(), dictionary);
  const int64_t cpu_period = cpu_period_of(period_type, profile.period());
  if (&group == &groups_.front() && header.period == 0) {
    header.period_type = period_type;
    header.period = profile.period();
  }
  if (profile.samples().empty()) return;
  group.counts_cpu_periods &= cpu_period > 0;
  group.messages.insert(messages_);

  const int64_t start = profile.time() == 0 ? kNoTime : note_time(profile.time());
  if (start != kNoTime)
    note_time(profile.time() + std::min<uint64_t>(profile.duration(), INT64_MAX));
  dictionary.add_attributes(numbers_of(profile.attributes()), shared_labels);
  dictionary.add_attributes(numbers_of(profile.attributes_in_1_8()), shared_labels);

  std::vector<Label> labels;
  for (const proto::Sample& sample : profile.samples()) {
    const SampleFields fields(sample, layout);
    labels = shared_labels;
    dictionary.add_attributes(fields.attributes, labels);
    dictionary.add_link(fields.link, labels);
    SampleKey key{dictionary.stack(sample.stack()), builder_.labels(labels), start};
    has_sample_times_ |= !sample.times().empty();
    const int count = std::max(sample.times_size(), static_cast<int>(fields.values.size()));
    for (int index = 0; index < count; ++index) {
      if (!sample.times().empty()) {
        key.time = sample.times(index) == 0 ? start : note_time(sample.times(index));
      }
      const int64_t value = fields.values.empty() ? 1 : fields.values[index];
      int64_t cpu = 0;
      group.counts_cpu_periods &= !__builtin_mul_overflow(value, cpu_period, &cpu);
      group.samples.add(key, std::array{value, cpu});
    }
  }
}

int64_t SampleGatherer::note_time(uint64_t time) {
  if (time > INT64_MAX / 2) malformed("the time {} is after the year 2116", time);
  const auto nanos = static_cast<int64_t>(time);
  start_ = std::min(start_, nanos);
  end_ = std::max(end_, nanos);
  return nanos;
}

Result<Profile> SampleGatherer::finish() && {
  if (groups_.empty()) return fail("it holds no profile");
  Profile profile = std::move(builder_).finish();
  const bool has_cpu =
      std::ranges::any_of(groups_, [](const Group& group) { return group.type.type == "cpu"; });
  for (Group& group : groups_) {
    if (has_cpu || !group.counts_cpu_periods) group.samples.keep_types(1);
    std::move(group.samples).move_to(profile);
    if (group.type.type.starts_with("inuse") && group.messages.size() > 1) {
      profile.notes.push_back(
          fmt::format("{} adds up the snapshots of {} messages; choose one with -time_range",
                      quote(group.type.type), group.messages.size()));
    }
  }
  profile.default_sample_type = profile.sample_types.front().type;
  if (end_ > 0) {
    profile.time_nanos = start_;
    profile.duration_nanos = end_ - start_;
  }
  // A sample with no time of its own has its profile's. In a lone message that tells nothing.
  const bool is_timed = has_sample_times_ || messages_ > 1;
  edit_times(profile, [&](int64_t time) { return is_timed ? time - start_ : kNoTime; });
  return profile;
}

}  // namespace profscope::otlp
