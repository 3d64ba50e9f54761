// A trace's spans, as the intervals of the timeline and as samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "profile/formats/stack_tree.h"
#include "profile/formats/trace/threads.h"

namespace profscope {

// From a trace's first event to its last.
struct TraceExtent {
  int64_t start = INT64_MAX;
  int64_t end = INT64_MIN;

  void include(int64_t time) {
    start = std::min(start, time);
    end = std::max(end, time);
  }
};

class TraceSpanWriter {
 public:
  // `type` is the index of the sample type that gets each span's own time.
  TraceSpanWriter(ProfileBuilder& builder, StackTree& stacks, TraceExtent extent, size_t type)
      : builder_(builder), stacks_(stacks), extent_(extent), values_(type + 1) {}

  // Takes the thread's spans and edges. Those that never end do so at `end`.
  void add_thread(TraceThread& thread, TrackId track, int64_t end);
  // These are on no thread's stack, so they become intervals only, on as many tracks as it takes.
  void add_async(std::deque<AsyncEdge> edges, std::string_view track_name);
  // Notes what did not fit.
  void finish();

 private:
  struct OpenSpan {
    TraceSpan span;
    TreeNode stack{};
  };

  void pair_edges(TraceThread& thread);
  void open(TraceSpan span, int64_t end_of_thread);
  void close_until(int64_t time);
  void advance(int64_t time);
  StringId name_of(LocationId frame);

  ProfileBuilder& builder_;
  StackTree& stacks_;
  TraceExtent extent_;
  std::vector<int64_t> values_;
  int64_t lone_ends_ = 0;
  int64_t overlaps_ = 0;

  // Of the thread being added.
  const TraceThread* thread_ = nullptr;
  TrackId track_{};
  LabelSetId labels_{};
  std::vector<OpenSpan> open_;
  int64_t now_ = 0;
};

}  // namespace profscope
