#include "profile/query/time/sample_layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "profile/model/units.h"

namespace profscope {
namespace {

// Keeps a time plus or minus a length within 64 bits.
constexpr int64_t kLatestLaidTime = INT64_MAX / 4;

// Samples are in order of `start`. Those that start together share the time up to the next.
void shorten_overlaps(std::span<LaidSample> samples) {
  for (size_t first = 0, next = 0; first < samples.size(); first = next) {
    int64_t now = samples[first].start;
    while (next < samples.size() && samples[next].start == now) ++next;
    const int64_t limit = next < samples.size() ? samples[next].start : 2 * kLatestLaidTime;
    const auto tied = static_cast<int64_t>(next - first);
    const int64_t room = tied == 1 ? limit - now : (limit - now) / tied;
    for (LaidSample& sample : samples.subspan(first, next - first)) {
      const int64_t length = std::min(sample.end - sample.start, room);
      sample.start = now;
      sample.end = now += length;
    }
  }
}

// A sampling timer is never quite on time, which is no sign that the thread had stopped.
void close_jitter_gaps(std::span<LaidSample> samples, int64_t period) {
  for (size_t next = 1; next < samples.size(); ++next) {
    int64_t& end = samples[next - 1].end;
    if (samples[next].start - end < period / 2) end = samples[next].start;
  }
}

void reverse_time(std::vector<LaidSample>& samples) {
  std::reverse(samples.begin(), samples.end());
  for (LaidSample& sample : samples) sample.start = -std::exchange(sample.end, -sample.start);
}

}  // namespace

SampleLayout::SampleLayout(const Selection& selection, const Threads& threads)
    : selection_(selection), threads_(threads), usual_gap_(usual_gap()) {
  choose_length_type();
}

// The selected type; or, where that only counts the samples, the type that holds their time.
void SampleLayout::choose_length_type() {
  const std::vector<SampleType>& types = selection_.profile.sample_types;
  const bool counts_samples = types.size() == 2 && selection_.type().type.starts_with("sample");
  const size_t index = counts_samples ? 1 - selection_.type_index : selection_.type_index;
  if (const std::optional<double> ratio = unit_ratio(types[index].unit, "ns")) {
    length_type_ = index;
    nanoseconds_per_value_ = *ratio / std::pow(10.0, types[index].decimals);
  }
}

// The median among the first samples, filtered or not: a filter must not stretch what it leaves.
int64_t SampleLayout::usual_gap() const {
  constexpr size_t kEnoughSamples = 8192;
  const Profile& profile = selection_.profile;
  std::vector<std::pair<ThreadId, int64_t>> times;
  for (const auto& chunk : profile.chunks) {
    if (!chunk->has_times()) continue;
    for (uint32_t row = 0; row < chunk->size() && times.size() < kEnoughSamples; ++row) {
      const SampleKey sample = chunk->key(row);
      if (sample.time < 0 || chunk->values[selection_.type_index][row] == 0) continue;
      times.emplace_back(threads_.of(sample.labels, sample.run), sample.time);
    }
  }
  std::sort(times.begin(), times.end());
  std::vector<int64_t> gaps;
  for (size_t next = 1; next < times.size(); ++next) {
    const int64_t gap = times[next].second - times[next - 1].second;
    if (times[next].first == times[next - 1].first && gap > 0) gaps.push_back(gap);
  }
  if (gaps.empty()) return std::max<int64_t>(profile.end_time() / 1000, 1);
  std::sort(gaps.begin(), gaps.end());
  return std::min(gaps[(gaps.size() - 1) / 2], kLatestLaidTime);
}

int64_t SampleLayout::length_of(const SelectedSample& sample) const {
  if (!length_type_) return usual_gap_;
  const int64_t value = sample.value_of(*length_type_);
  const double length = std::abs(static_cast<double>(value)) * nanoseconds_per_value_;
  return static_cast<int64_t>(std::min(length + 0.5, static_cast<double>(kLatestLaidTime)));
}

Table<ThreadId, std::vector<LaidSample>> SampleLayout::gather() const {
  const auto for_each_sample = [&](auto visit) {
    selection_.for_each_sample([&](const SelectedSample& sample) {
      if (sample.value != 0 && sample.time >= 0)
        visit(threads_.of(sample.labels, sample.run), sample);
    });
  };
  Table<ThreadId, size_t> counts(threads_.threads.size());
  for_each_sample([&](ThreadId thread, const auto&) { ++counts[thread]; });
  Table<ThreadId, std::vector<LaidSample>> gathered(counts.size());
  for (const ThreadId thread : counts.ids()) gathered[thread].reserve(counts[thread]);

  const bool time_is_end = selection_.profile.time_is_sample_end;
  for_each_sample([&](ThreadId thread, const SelectedSample& sample) {
    const int64_t length = length_of(sample);
    const int64_t start = std::min(sample.time, kLatestLaidTime) - (time_is_end ? length : 0);
    gathered[thread].push_back(
        {start, start + length, std::abs(sample.value), sample.stack, sample.labels});
  });
  return gathered;
}

void SampleLayout::arrange(std::vector<LaidSample>& samples) const {
  if (samples.empty()) return;
  const bool time_is_end = selection_.profile.time_is_sample_end;
  const auto is_earlier = [&](const LaidSample& a, const LaidSample& b) {
    return time_is_end ? a.end < b.end : a.start < b.start;
  };
  if (!std::is_sorted(samples.begin(), samples.end(), is_earlier)) {
    std::stable_sort(samples.begin(), samples.end(), is_earlier);
  }
  const int64_t period = samples.front().end - samples.front().start;
  const bool is_periodic = std::all_of(samples.begin(), samples.end(), [&](const auto& sample) {
    return sample.end - sample.start == period;
  });

  if (time_is_end) reverse_time(samples);
  shorten_overlaps(samples);
  if (is_periodic) close_jitter_gaps(samples, period);
  if (time_is_end) reverse_time(samples);
  for (LaidSample& sample : samples) {
    if (sample.start >= 0) break;
    sample.start = 0;
    sample.end = std::max<int64_t>(sample.end, 0);
  }
}

}  // namespace profscope
