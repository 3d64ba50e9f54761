#include "profile/model/profile.h"

#include <algorithm>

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
                     [](const auto& chunk) { return !chunk->times.empty(); });
}

int64_t Profile::end_time() const {
  int64_t last = censuses.empty() ? 0 : censuses.back().time;
  for (const auto& chunk : chunks) {
    for (const int64_t time : chunk->times) last = std::max(last, time);
  }
  for (const auto& chunk : events) {
    for (const Interval& interval : chunk->intervals) last = std::max(last, interval.end);
    for (const Marker& marker : chunk->markers) last = std::max(last, marker.time);
    for (const Reading& reading : chunk->readings) last = std::max(last, reading.time);
  }
  return last == INT64_MAX ? last : last + 1;
}

bool Profile::is_comparison() const {
  if (strings.find(kBaseLabelKey) == kNone<StringId>) return false;
  for (const LabelSetId id : label_sets.ids()) {
    if (is_base(id)) return true;
  }
  return false;
}

bool Profile::is_base(LabelSetId labels) const {
  const std::span<const Label> set = label_sets[labels];
  return std::any_of(set.begin(), set.end(), [&](const Label& label) {
    return text(label.key) == kBaseLabelKey && text(label.text) == "true";
  });
}

}  // namespace profscope
