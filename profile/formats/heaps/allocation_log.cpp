#include "profile/formats/heaps/allocation_log.h"

#include <algorithm>
#include <array>

namespace profscope {
namespace {

// A census has a sample for each stack with live memory, so a large heap gets fewer of them.
constexpr size_t kMostCensuses = 128;
constexpr size_t kFewestCensuses = 16;
constexpr size_t kMostCensusSamples = 2'000'000;

}  // namespace

AllocationLog::AllocationLog(ProfileBuilder& builder) : builder_(builder) {
  builder.profile().sample_types = {{"alloc_objects", "count"},     {"alloc_space", "bytes"},
                                    {"temporary_objects", "count"}, {"leaked_objects", "count"},
                                    {"leaked_space", "bytes"},      {"heap", "bytes", true}};
}

bool AllocationLog::allocate(StackId stack, int64_t bytes) {
  if (bytes > INT64_MAX - allocated_) return false;
  allocated_ += bytes;
  if (index_of(stack) >= sites_.size()) sites_.resize(index_of(stack) + 1);
  Site& site = count(stack, change(stack, bytes));
  ++site.live_objects;
  ++site.new_objects;
  site.new_bytes += bytes;
  recent_peak_ = std::max(recent_peak_, live_);
  if (live_ > peak_) {
    peak_ = live_;
    peak_time_ = time_;
    ++peak_number_;
  }
  return true;
}

void AllocationLog::release(StackId stack, int64_t bytes, bool is_temporary) {
  Site& site = change(stack, -bytes);
  --site.live_objects;
  if (is_temporary) ++count(stack, site).temporaries;
}

AllocationLog::Site& AllocationLog::change(StackId stack, int64_t bytes) {
  Site& site = sites_[stack];
  if (std::exchange(site.peak_number, peak_number_) != peak_number_) {
    site.peak_bytes = site.live_bytes;
  }
  site.live_bytes += bytes;
  live_ += bytes;
  return site;
}

AllocationLog::Site& AllocationLog::count(StackId stack, Site& site) {
  if (site.new_objects == 0 && site.temporaries == 0) counted_.push_back(stack);
  return site;
}

void AllocationLog::advance_to(int64_t time) {
  add_allocations();
  builder_.add_reading({time, std::exchange(recent_peak_, live_), builder_.string("live bytes"),
                        builder_.string("bytes")});
  // The log does not say when in the interval the peak was.
  if (peak_time_ == time_) peak_time_ = time_ + (time - time_) / 2;
  time_ = time;
  if (time_ - snapshots_.back().time >= snapshot_interval_) take_snapshot();
}

void AllocationLog::add_allocations() {
  for (const StackId stack : counted_) {
    Site& site = sites_[stack];
    builder_.add_sample(
        {.stack = stack, .time = time_},
        std::array{std::exchange(site.new_objects, 0), std::exchange(site.new_bytes, 0),
                   std::exchange(site.temporaries, 0)});
  }
  counted_.clear();
}

// When there are too many, every other one goes, and they are taken half as often.
void AllocationLog::take_snapshot() {
  size_t samples = 0;
  for (const Snapshot& snapshot : snapshots_) samples += snapshot.live.size();
  if (snapshots_.size() >= (samples > kMostCensusSamples ? kFewestCensuses : kMostCensuses)) {
    const size_t kept = snapshots_.size() / 2;
    for (size_t at = 1; at < kept; ++at) snapshots_[at] = std::move(snapshots_[2 * at]);
    snapshots_.resize(kept);
    snapshot_interval_ =
        std::max(2 * std::min(snapshot_interval_, time_), time_ / static_cast<int64_t>(kept));
  }
  snapshots_.push_back(live_snapshot());
}

AllocationLog::Snapshot AllocationLog::live_snapshot() const {
  Snapshot snapshot{time_};
  for (const StackId stack : sites_.ids()) {
    if (sites_[stack].live_bytes > 0) snapshot.live.emplace_back(stack, sites_[stack].live_bytes);
  }
  return snapshot;
}

AllocationLog::Snapshot AllocationLog::peak_snapshot() const {
  Snapshot peak{peak_time_};
  for (const StackId stack : sites_.ids()) {
    const Site& site = sites_[stack];
    const int64_t bytes = site.peak_number == peak_number_ ? site.peak_bytes : site.live_bytes;
    if (bytes > 0) peak.live.emplace_back(stack, bytes);
  }
  return peak;
}

void AllocationLog::finish(bool is_whole) {
  add_allocations();
  if (is_whole && snapshots_.size() > 1 && snapshots_.back().time == time_) snapshots_.pop_back();
  snapshots_.insert(std::ranges::upper_bound(snapshots_, peak_time_, {}, &Snapshot::time),
                    peak_snapshot());
  if (is_whole) {
    snapshots_.push_back(live_snapshot());
    for (const StackId stack : sites_.ids()) {
      const Site& site = sites_[stack];
      if (site.live_objects == 0) continue;
      builder_.add_sample({.stack = stack, .time = time_},
                          std::array<int64_t, 5>{0, 0, 0, site.live_objects, site.live_bytes});
    }
  }
  for (const Snapshot& snapshot : snapshots_) {
    const int64_t time = builder_.add_census(snapshot.time);
    for (const auto& [stack, bytes] : snapshot.live) {
      builder_.add_sample({.stack = stack, .time = time},
                          std::array<int64_t, 6>{0, 0, 0, 0, 0, bytes});
    }
  }
  builder_.profile().duration_nanos = time_;
}

}  // namespace profscope
