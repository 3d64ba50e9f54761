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

void set_label(Profile& profile, std::string_view key, std::string_view text) {
  const StringId key_id = profile.strings.intern(key);
  const Label added = Label::of_text(key_id, profile.strings.intern(text));
  LabelSetTable sets;
  Table<LabelSetId, LabelSetId> renumbered;
  for (const LabelSetId id : profile.label_sets.ids()) {
    std::vector<Label> labels = {added};
    for (const Label& label : profile.label_sets[id]) {
      if (label.key != key_id) labels.push_back(label);
    }
    renumbered.add(sets.intern(labels));
  }
  profile.label_sets = std::move(sets);
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (LabelSetId& id : chunk.labels) id = renumbered[id];
  });
  for (auto& chunk : profile.events) {
    auto copy = std::make_shared<EventChunk>(*chunk);
    for (Interval& interval : copy->intervals) interval.labels = renumbered[interval.labels];
    chunk = std::move(copy);
  }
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

Status scale_values(Profile& profile, std::span<const double> factors) {
  Status status;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (size_t type = 0; type < factors.size(); ++type) {
      for (size_t at = type; at < chunk.values.size(); at += factors.size()) {
        if (!scale_exactly(chunk.values[at], factors[type])) {
          status = overflow_of(profile.sample_types[type]);
        }
      }
    }
  });
  return status;
}

void restore_time_label(Profile& profile) {
  if (!profile.time_label) return;
  const TimeLabel& source = *profile.time_label;
  std::vector<Label> labels;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (uint32_t row = 0; row < chunk.times.size(); ++row) {
      LabelSetId& set = chunk.labels[row];
      if (chunk.times[row] == kNoTime || profile.label_sets.find(set, source.key)) continue;
      labels.assign(profile.label_sets[set].begin(), profile.label_sets[set].end());
      labels.push_back(source.at(chunk.times[row]));
      set = profile.label_sets.intern(labels);
    }
  });
}

Status check_sums(const Profile& profile) {
  const size_t width = profile.sample_types.size();
  for (size_t type = 0; type < width; ++type) {
    uint64_t sum = 0;
    for (const auto& chunk : profile.chunks) {
      for (size_t at = type; at < chunk->values.size(); at += width) {
        const auto bits = static_cast<uint64_t>(chunk->values[at]);
        sum += chunk->values[at] < 0 ? -bits : bits;
        if (sum > INT64_MAX) return overflow_of(profile.sample_types[type]);
      }
    }
  }
  return {};
}

}  // namespace profscope
