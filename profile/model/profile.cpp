#include "profile/model/profile.h"

#include <algorithm>
#include <utility>

namespace profscope {

void Profile::set_lines(LocationId id, std::span<const Line> new_lines) {
  Location& location = locations[id];
  if (new_lines.size() > location.line_count) {
    location.first_line = static_cast<uint32_t>(lines.size());
    lines.resize(lines.size() + new_lines.size());
  }
  location.line_count = static_cast<uint32_t>(new_lines.size());
  std::copy(new_lines.begin(), new_lines.end(), lines.begin() + location.first_line);
}

size_t Profile::sample_count() const {
  size_t count = 0;
  for (const auto& chunk : chunks) count += chunk->size();
  return count;
}

bool Profile::has_times() const {
  return !censuses.empty() || !events.empty() ||
         std::any_of(chunks.begin(), chunks.end(),
                     [](const auto& chunk) { return chunk->has_times(); });
}

int64_t Profile::end_time() const {
  int64_t last = std::max(start_time, censuses.empty() ? 0 : censuses.back().time);
  for (const auto& chunk : chunks) last = std::max(last, chunk->times.max());
  for (const auto& chunk : events) {
    for (const Interval& interval : chunk->intervals) last = std::max(last, interval.end);
    for (const Marker& marker : chunk->markers) last = std::max(last, marker.time);
    for (const Reading& reading : chunk->readings) last = std::max(last, reading.time);
  }
  return last == INT64_MAX ? last : last + 1;
}

bool Profile::is_comparison() const {
  return std::any_of(runs.begin(), runs.end(),
                     [](const Run& run) { return run.side == Side::kBefore; });
}

bool Profile::has_trials() const {
  return std::any_of(runs.begin(), runs.end(), [](const Run& run) { return run.is_trial; });
}

RunId Profile::find_or_add_run(Run run) {
  const auto found = std::find(runs.begin(), runs.end(), run);
  return found == runs.end() ? runs.add(std::move(run)) : id_at<RunId>(found - runs.begin());
}

}  // namespace profscope
