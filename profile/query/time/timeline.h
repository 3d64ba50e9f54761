// Lanes stacked in rows, cut down to what a window of pixels can show.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/time/lanes.h"

namespace profscope {

struct TimelineWindow {
  TimeRange times;  // an open end stands for that of the content
  size_t width = 1200;
  size_t first_row = 0;
  size_t row_count = 60;
  // Keys of lanes, or "all". A lane's own key overrides "all".
  std::vector<std::string_view> open;
  std::vector<std::string_view> closed;
};

struct TimelineBox {
  int64_t start = 0;
  int64_t end = 0;
  size_t row = 0;
  // What it shows: a frame's node, an interval, a marker, or a span's label and its label set.
  NodeId node = kNone<NodeId>;
  const Interval* interval = nullptr;
  const Marker* marker = nullptr;
  const Label* span = nullptr;
  LabelSetId labels{};
  bool several = false;  // it stands for more than one interval or marker, or maybe call
};

// Its first row is an outline: the running function, or the outermost intervals. The rest shows
// only while it is open.
struct TimelineLane {
  const Lane* lane = nullptr;
  std::string key;  // the same under any filter
  bool can_open = false;
  bool is_open = false;
  size_t most_rows = SIZE_MAX;  // fewer if it is open only by default, and others need the room
  size_t row = 0;
  size_t row_count = 1;
  size_t cut_rows = 0;  // those left out for that; its last row is then left empty to say so
  std::vector<uint8_t> busy{};  // for each pixel of the first row, the percentage that is covered
  std::vector<TimelineBox> boxes{};
};

struct Timeline {
  TimeRange content;  // where the lanes have anything, or the time range
  TimeRange times;    // what the window spans
  size_t row_count = 0;
  std::vector<TimelineLane> lanes;  // those that reach into the window
};

Timeline draw_timeline(const Lanes& lanes, const TimelineWindow& window, const Query& query);

}  // namespace profscope
