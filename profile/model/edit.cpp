#include "profile/model/edit.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

Error overflow_of(const SampleType& type) {
  return fail("the values of {} add up to more than 64 bits can hold", quote(type.type));
}

}  // namespace

void edit_chunks(Profile& profile, const std::function<void(SampleChunk&)>& edit) {
  for (auto& chunk : profile.chunks) {
    auto copy = std::make_shared<SampleChunk>(*chunk);
    edit(*copy);
    chunk = std::move(copy);
  }
}

void edit_times(Profile& profile, const std::function<int64_t(int64_t)>& change) {
  edit_chunks(profile, [&](SampleChunk& chunk) {
    chunk.times = chunk.times.map(
        [&](int64_t time, size_t) { return time == kNoTime ? time : change(time); });
  });
}

void edit_label_sets(Profile& profile, const std::function<void(std::vector<Label>&)>& edit) {
  LabelSetTable sets;
  Table<LabelSetId, LabelSetId> renumbered;
  std::vector<Label> labels;
  for (const LabelSetId id : profile.label_sets.ids()) {
    labels.assign(profile.label_sets[id].begin(), profile.label_sets[id].end());
    edit(labels);
    renumbered.add(sets.intern(labels));
  }
  profile.label_sets = std::move(sets);
  edit_chunks(profile, [&](SampleChunk& chunk) {
    chunk.labels = chunk.labels.map([&](LabelSetId id, size_t) { return renumbered[id]; });
  });
  for (auto& chunk : profile.events) {
    auto copy = std::make_shared<EventChunk>(*chunk);
    for (Interval& interval : copy->intervals) interval.labels = renumbered[interval.labels];
    chunk = std::move(copy);
  }
}

void set_label(Profile& profile, std::string_view key, std::string_view text) {
  const StringId key_id = profile.strings.intern(key);
  const Label added = Label::of_text(key_id, profile.strings.intern(text));
  edit_label_sets(profile, [&](std::vector<Label>& labels) {
    std::erase_if(labels, [&](const Label& label) { return label.key == key_id; });
    labels.push_back(added);
  });
}

void name_runs(Profile& profile, std::string_view name) {
  for (Run& run : profile.runs) run.name = name;
}

bool scale_exactly(int64_t& value, double factor) {
  constexpr double kExactIntegers = 0x1p53;
  if (factor == std::trunc(factor) && std::abs(factor) <= kExactIntegers) {
    return !__builtin_mul_overflow(value, static_cast<int64_t>(factor), &value);
  }
  const double scaled = std::round(static_cast<double>(value) * factor);
  if (!(std::abs(scaled) < 0x1p63)) return false;
  value = static_cast<int64_t>(scaled);
  return true;
}

Status scale_values(Profile& profile, std::span<const double> factors, std::optional<Side> side) {
  Status status;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (size_t type = 0; type < factors.size(); ++type) {
      chunk.values[type] = chunk.values[type].map([&](int64_t value, size_t row) {
        if (side && profile.side_of(chunk.runs[row]) != *side) return value;
        if (!scale_exactly(value, factors[type])) status = overflow_of(profile.sample_types[type]);
        return value;
      });
    }
  });
  return status;
}

void negate_values(Profile& profile, std::optional<Side> side) {
  (void)scale_values(profile, std::vector<double>(profile.sample_types.size(), -1), side);
}

void join_sides(Profile& profile) {
  if (!profile.is_comparison()) return;
  negate_values(profile, Side::kBefore);
  for (Run& run : profile.runs) run.side = Side::kAfter;
}

void restore_time_label(Profile& profile) {
  if (!profile.time_label) return;
  const TimeLabel& source = *profile.time_label;
  std::vector<Label> labels;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    chunk.labels = chunk.labels.map([&](LabelSetId set, size_t row) {
      if (chunk.times[row] == kNoTime || profile.label_sets.find(set, source.key)) return set;
      labels.assign(profile.label_sets[set].begin(), profile.label_sets[set].end());
      labels.push_back(source.at(chunk.times[row]));
      return profile.label_sets.intern(labels);
    });
  });
}

Status check_sums(const Profile& profile) {
  for (size_t type = 0; type < profile.sample_types.size(); ++type) {
    uint64_t sum = 0;
    for (const auto& chunk : profile.chunks) {
      const auto values = chunk->values[type].reader();
      for (size_t row = 0, size = chunk->size(); row < size; ++row) {
        const auto bits = static_cast<uint64_t>(values[row]);
        sum += values[row] < 0 ? -bits : bits;
        if (sum > INT64_MAX) return overflow_of(profile.sample_types[type]);
      }
    }
  }
  return {};
}

}  // namespace profscope
