#include "profile/formats/pprof/sample_labels.h"

#include <algorithm>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

struct KnownTimeLabel {
  std::string_view key;
  std::string_view unit;  // when the label gives none
};

constexpr KnownTimeLabel kKnownTimeLabels[] = {{"end_timestamp_ns", "ns"},
                                               {"timestamp_ns", "ns"},
                                               {"timestamp", ""},
                                               {"time_ms", "ms"},
                                               {"time", "ns"}};

// The key and unit of the first numeric label with this key.
std::optional<TimeLabel> find_numeric_label(StringId key, const StringReferences& strings,
                                            std::span<const Batch> batches) {
  if (key == kNone<StringId>) return std::nullopt;
  for (const Batch& batch : batches) {
    for (const RawLabel& label : batch.samples.shapes.items) {
      if (label.has_number != 0 && strings(label.key, "a label") == key) {
        return TimeLabel{key, strings(label.unit, "a label")};
      }
    }
  }
  return std::nullopt;
}

// The unit in which `number` is a date near `time_nanos`, or else nanoseconds.
int64_t guess_scale(int64_t number, int64_t time_nanos) {
  const double date = time_nanos > 0 ? static_cast<double>(time_nanos) : 1.7e18;
  const double tolerance = time_nanos > 0 ? 0.001 : 0.4;
  for (const int64_t scale : {1'000'000'000, 1'000'000, 1'000}) {
    const double ratio = static_cast<double>(number) * static_cast<double>(scale) / date;
    if (ratio > 1 - tolerance && ratio < 1 + tolerance) return scale;
  }
  return 1;
}

// Where the profile starts on the label's clock, given its earliest sample.
int64_t choose_origin(int64_t earliest, std::string_view key, const Profile& profile) {
  constexpr int64_t kMinute = 60'000'000'000;
  constexpr int64_t kYear = kMinute * 60 * 24 * 365;
  const int64_t duration = std::min(profile.duration_nanos, kYear);
  if (profile.time_nanos > 0 && earliest >= profile.time_nanos &&
      earliest - profile.time_nanos <= std::max(duration, kMinute)) {
    return profile.time_nanos;
  }
  const bool counts_from_start = earliest <= (key == "time" || key == "time_ms" ? kYear : duration);
  return earliest >= 0 && counts_from_start ? 0 : earliest;
}

}  // namespace

SampleLabels::SampleLabels(Profile& profile, const StringReferences& strings,
                           std::string_view time_label, std::span<const Batch> batches)
    : profile_(profile), strings_(strings) {
  const auto find = [&](std::string_view key) {
    return find_numeric_label(profile.strings.find(key), strings, batches);
  };
  const auto own_unit = [&] { return profile.text(clock_->unit); };
  if (!time_label.empty()) {
    // A key may hold a colon itself.
    const size_t colon = find(time_label) ? time_label.size() : time_label.rfind(':');
    const std::string_view key = time_label.substr(0, colon);
    clock_ = find(key);
    if (!clock_) malformed("time_label: no sample has a numeric label {}", quote(key));
    unit_ = time_label.substr(std::min(key.size() + 1, time_label.size()));
    if (!unit_.empty() && !unit_ratio(unit_, "ns")) {
      malformed("time_label: {} is not a unit of time; use ns, us, ms or s", quote(unit_));
    }
    if (unit_.empty() && unit_ratio(own_unit(), "ns")) unit_ = own_unit();
    return;
  }
  for (const KnownTimeLabel& known : kKnownTimeLabels) {
    clock_ = find(known.key);
    if (!clock_) continue;
    unit_ = own_unit().empty() || own_unit() == known.key ? known.unit : own_unit();
    if (unit_.empty() || unit_ratio(unit_, "ns")) return;
  }
  clock_.reset();
}

void SampleLabels::resolve(const RawSamples& raw, SampleChunk& chunk) {
  std::vector<LabelSetId> sets = raw.row_shapes.to_vector();
  std::vector<int64_t> times(sets.size(), kNoTime);
  // A shape with no numbers always resolves alike.
  Table<LabelSetId, LabelSetId> known(raw.shapes.size(), kNone<LabelSetId>);
  std::vector<size_t> used(raw.numbers.size());  // of each column
  std::vector<int64_t> numbers;
  for (size_t row = 0; row < sets.size(); ++row) {
    const LabelSetId shape = sets[row];
    sets[row] = known[shape];
    if (sets[row] != kNone<LabelSetId>) continue;
    numbers.clear();
    for (const RawLabel& label : raw.shapes[shape]) {
      const size_t column = numbers.size();
      if (label.has_number != 0) numbers.push_back(raw.numbers[column][used[column]++]);
    }
    sets[row] = intern(raw.shapes[shape], numbers, times[row]);
    if (numbers.empty()) known[shape] = sets[row];
  }
  chunk.labels = Column<LabelSetId>(sets);
  chunk.times = Column<int64_t>(times);
}

LabelSetId SampleLabels::intern(std::span<const RawLabel> shape, std::span<const int64_t> numbers,
                                int64_t& time) {
  labels_.clear();
  strings_.resolve(shape, numbers, labels_);
  const auto has_key = [&](const Label& label) { return label.key == clock_->key; };
  if (clock_ && std::count_if(labels_.begin(), labels_.end(), has_key) == 1) {
    const auto label = std::find_if(labels_.begin(), labels_.end(), has_key);
    if (label->is_number() && label->unit == clock_->unit && label->number != kNoTime) {
      time = label->number;
      labels_.erase(label);
    }
  }
  return profile_.label_sets.intern(labels_);
}

void SampleLabels::set_clock(std::span<SampleChunk> chunks) {
  int64_t earliest = INT64_MAX;
  int64_t latest = kNoTime;
  for (const SampleChunk& chunk : chunks) {
    if (!chunk.has_times()) continue;
    for (const int64_t number : chunk.times.to_vector()) {
      if (number != kNoTime) earliest = std::min(earliest, number);
    }
    latest = std::max(latest, chunk.times.max());
  }
  if (latest == kNoTime) return;

  const std::string_view key = profile_.text(clock_->key);
  const int64_t scale = unit_.empty() ? guess_scale(earliest, profile_.time_nanos)
                                      : static_cast<int64_t>(*unit_ratio(unit_, "ns"));
  int64_t extent = 0;
  if (__builtin_mul_overflow(earliest, scale, &earliest) ||
      __builtin_mul_overflow(latest, scale, &latest) ||
      __builtin_sub_overflow(latest, earliest, &extent) || extent > INT64_MAX / 4) {
    malformed("the times in the label {} do not fit in 64 bits of nanoseconds", quote(key));
  }
  clock_->scale = scale;
  clock_->origin = choose_origin(earliest, key, profile_);
  for (SampleChunk& chunk : chunks) {
    chunk.times = chunk.times.map([scale, origin = clock_->origin](int64_t number, size_t) {
      return number == kNoTime ? kNoTime : number * scale - origin;
    });
  }
  profile_.time_label = clock_;
  profile_.time_is_sample_end = key == "end_timestamp_ns";
}

}  // namespace profscope
