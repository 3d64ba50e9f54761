#include "profile/model/census_window.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace profscope {
namespace {

size_t table_rows(const Profile& profile) {
  return profile.strings.size() + profile.locations.size() + profile.label_sets.size() +
         profile.stacks.size() + profile.tracks.size();
}

SampleChunk samples_since(const SampleChunk& chunk, int64_t start) {
  SampleRows kept;
  std::vector<int64_t> values;
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    if (chunk.times[row] < start) continue;
    chunk.read_values(row, values);
    kept.add(chunk.key(row), values);
  }
  return kept.take(chunk.values.size());
}

void drop_samples_before(Profile& profile, int64_t start) {
  for (auto& chunk : profile.chunks) {
    if (!chunk->has_times() || chunk->times.min() >= start) continue;
    chunk = std::make_shared<const SampleChunk>(samples_since(*chunk, start));
  }
  std::erase_if(profile.chunks, [](const auto& chunk) { return chunk->size() == 0; });
}

void drop_events_before(Profile& profile, int64_t start) {
  const auto ended = [&](const Interval& interval) { return interval.end < start; };
  const auto passed = [&](const auto& point) { return point.time < start; };
  const auto any = [](const auto& rows, auto test) {
    return std::any_of(rows.begin(), rows.end(), test);
  };
  for (auto& chunk : profile.events) {
    if (!any(chunk->intervals, ended) && !any(chunk->markers, passed) &&
        !any(chunk->readings, passed)) {
      continue;
    }
    EventChunk kept = *chunk;
    std::erase_if(kept.intervals, ended);
    std::erase_if(kept.markers, passed);
    std::erase_if(kept.readings, passed);
    chunk = std::make_shared<const EventChunk>(std::move(kept));
  }
  std::erase_if(profile.events, [](const auto& chunk) {
    return chunk->intervals.empty() && chunk->markers.empty() && chunk->readings.empty();
  });
}

void drop_before(Profile& profile, int64_t start) {
  drop_samples_before(profile, start);
  drop_events_before(profile, start);
  profile.start_time = std::max(profile.start_time, start);
}

// The header and the censuses.
Profile without_tables(Profile profile) {
  profile.strings = {};
  profile.mappings = {};
  profile.functions = {};
  profile.locations = {};
  profile.lines = {};
  profile.label_sets = {};
  profile.stacks = {};
  profile.tracks = {};
  profile.chunks.clear();
  profile.events.clear();
  return profile;
}

void copy_samples(const Profile& from, Importer& copy, ProfileBuilder& to) {
  if (!from.mappings.empty()) copy.mapping(MappingId{0});  // the main binary stays first
  std::vector<int64_t> values;
  for (const auto& chunk : from.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      chunk->read_values(row, values);
      to.add_sample(copy.sample(chunk->key(row)), values);
    }
  }
}

}  // namespace

void keep_last_censuses(Profile& profile, size_t count) {
  std::vector<Census>& censuses = profile.censuses;
  if (count == 0 || censuses.size() <= count) return;
  censuses.erase(censuses.begin(), censuses.end() - static_cast<ptrdiff_t>(count));
  drop_before(profile, censuses.front().time);
}

void CensusWindow::slide(ProfileBuilder& builder, const Translate& translate) {
  if (size_.censuses == 0 || builder.profile().censuses.size() <= size_.censuses) return;
  Profile kept = builder.snapshot();
  keep_last_censuses(kept, size_.censuses);
  keep_only(std::move(kept), builder, translate);
}

void CensusWindow::slide_by_time(ProfileBuilder& builder, int64_t now, const Translate& translate) {
  constexpr int64_t kSecond = 1'000'000'000;
  if (size_.seconds == 0 || now / kSecond < size_.seconds) return;
  Profile kept = builder.snapshot();
  drop_before(kept, now - size_.seconds * kSecond);
  keep_only(std::move(kept), builder, translate);
}

void CensusWindow::keep_only(Profile kept, ProfileBuilder& builder, const Translate& translate) {
  // Waiting until the tables have doubled keeps the cost in proportion to what was added.
  if (table_rows(kept) < 2 * rows_after_rebuild_ + slack_rows_) {
    builder.profile().start_time = kept.start_time;
    builder.profile().censuses = std::move(kept.censuses);
    builder.profile().chunks = std::move(kept.chunks);
    builder.profile().events = std::move(kept.events);
    return;
  }
  builder = ProfileBuilder(without_tables(kept));
  Importer copy(kept, builder);
  for (const TrackId track : kept.tracks.ids()) {
    if (kept.tracks[track].kind == Track::Kind::kProcessor) copy.track(track);  // in their order
  }
  copy_samples(kept, copy, builder);
  copy.events();
  if (translate) translate(copy);
  rows_after_rebuild_ = table_rows(builder.profile());
}

}  // namespace profscope
