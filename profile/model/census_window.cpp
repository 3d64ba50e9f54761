#include "profile/model/census_window.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace profscope {
namespace {

size_t table_rows(const Profile& profile) {
  return profile.strings.size() + profile.locations.size() + profile.label_sets.size() +
         profile.tracks.size();
}

SampleChunk samples_since(const SampleChunk& chunk, int64_t start, size_t type_count) {
  SampleChunk kept;
  Stacks stacks;
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    if (chunk.time(row) < start) continue;
    const auto values = chunk.row_values(row, type_count);
    stacks.add(chunk.stack(row));
    kept.values.insert(kept.values.end(), values.begin(), values.end());
    kept.labels.push_back(chunk.labels[row]);
    kept.times.push_back(chunk.time(row));
  }
  kept.stacks = std::make_shared<const Stacks>(std::move(stacks));
  return kept;
}

void drop_samples_before(Profile& profile, int64_t start) {
  for (auto& chunk : profile.chunks) {
    const auto is_old = [&](int64_t time) { return time < start; };
    if (std::none_of(chunk->times.begin(), chunk->times.end(), is_old)) continue;
    chunk = std::make_shared<const SampleChunk>(
        samples_since(*chunk, start, profile.sample_types.size()));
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

// The header and the censuses.
Profile without_tables(Profile profile) {
  profile.strings = {};
  profile.mappings = {};
  profile.functions = {};
  profile.locations = {};
  profile.lines = {};
  profile.label_sets = {};
  profile.tracks = {};
  profile.chunks.clear();
  profile.events.clear();
  return profile;
}

void copy_samples_and_events(const Profile& from, WindowImporter& copy, ProfileBuilder& to) {
  if (!from.mappings.empty()) copy.mapping(MappingId{0});  // the main binary stays first
  std::vector<LocationId> stack;
  for (const auto& chunk : from.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row) {
      stack.clear();
      for (const LocationId location : chunk->stack(row)) stack.push_back(copy.location(location));
      to.add_sample(stack, chunk->row_values(row, from.sample_types.size()),
                    copy.labels(chunk->labels[row]), chunk->time(row));
    }
  }
  for (const auto& chunk : from.events) {
    for (const Interval& row : chunk->intervals) {
      to.add_interval({row.start, row.end, copy.track(row.track), copy.string(row.name),
                       copy.labels(row.labels), row.kind});
    }
    for (const Marker& row : chunk->markers) {
      to.add_marker({row.time, copy.track(row.track), copy.string(row.name), row.kind});
    }
    for (const Reading& row : chunk->readings) {
      to.add_reading({row.time, row.value, copy.string(row.name), copy.string(row.unit)});
    }
  }
}

}  // namespace

TrackId WindowImporter::track(TrackId id) {
  if (id == kNone<TrackId>) return id;
  if (tracks_[id] != kNone<TrackId>) return tracks_[id];
  const Track& row = from_.tracks[id];
  return tracks_[id] = to_.add_track({string(row.name), row.kind, string(row.thread)});
}

void keep_last_censuses(Profile& profile, size_t count) {
  std::vector<Census>& censuses = profile.censuses;
  if (count == 0 || censuses.size() <= count) return;
  censuses.erase(censuses.begin(), censuses.end() - static_cast<ptrdiff_t>(count));
  drop_samples_before(profile, censuses.front().time);
  drop_events_before(profile, censuses.front().time);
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
  const int64_t start = now - size_.seconds * kSecond;
  Profile kept = builder.snapshot();
  drop_samples_before(kept, start);
  drop_events_before(kept, start);
  keep_only(std::move(kept), builder, translate);
}

void CensusWindow::keep_only(Profile kept, ProfileBuilder& builder, const Translate& translate) {
  // Waiting until the tables have doubled keeps the cost in proportion to what was added.
  if (table_rows(kept) < 2 * rows_after_rebuild_ + slack_rows_) {
    builder.profile().censuses = std::move(kept.censuses);
    builder.profile().chunks = std::move(kept.chunks);
    builder.profile().events = std::move(kept.events);
    return;
  }
  builder = ProfileBuilder(without_tables(kept));
  WindowImporter copy(kept, builder);
  for (const TrackId track : kept.tracks.ids()) {
    if (kept.tracks[track].kind == Track::Kind::kProcessor) copy.track(track);  // in their order
  }
  copy_samples_and_events(kept, copy, builder);
  if (translate) translate(copy);
  rows_after_rebuild_ = table_rows(builder.profile());
}

}  // namespace profscope
