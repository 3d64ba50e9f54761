#include "profile/formats/trace/spans.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "profile/model/event_names.h"

namespace profscope {
namespace {

constexpr auto kOuterFirst = [](const auto& a, const auto& b) {
  return std::tie(a.start, b.end) < std::tie(b.start, a.end);
};

// Spares most traces the memory that a stable sort takes.
template <class Items, class Less>
void put_in_order(Items& items, Less less) {
  if (!std::is_sorted(items.begin(), items.end(), less)) {
    std::stable_sort(items.begin(), items.end(), less);
  }
}

template <class Edge>
void put_in_time_order(std::deque<Edge>& edges) {
  put_in_order(edges, [](const Edge& a, const Edge& b) { return a.time < b.time; });
}

// Some producers write a span when it begins, and others when it ends. That decides which of two
// with the same times is the outer.
bool are_written_at_end(const std::deque<TraceSpan>& spans) {
  int64_t votes = 0;
  for (size_t next = 1; next < spans.size(); ++next) {
    const TraceSpan& a = spans[next - 1];
    const TraceSpan& b = spans[next];
    if (a.start == a.end || b.start == b.end) continue;
    votes += int{b.start <= a.start && a.end <= b.end} - int{a.start <= b.start && b.end <= a.end};
  }
  return votes > 0;
}

struct AsyncSpan {
  int64_t start = 0;
  int64_t end = 0;
  uint64_t operation = 0;
  StringId name{};
  StringId detail{};
};

// An end with no beginning is left out.
std::vector<AsyncSpan> pair_async_edges(std::deque<AsyncEdge> edges, int64_t end_of_trace) {
  put_in_time_order(edges);
  std::vector<AsyncSpan> spans;
  std::multimap<std::pair<uint64_t, StringId>, size_t> open;
  for (; !edges.empty(); edges.pop_front()) {
    const AsyncEdge& edge = edges.front();
    const std::pair key(edge.operation, edge.name);
    if (!edge.is_end) {
      open.emplace(key, spans.size());
      spans.push_back({edge.time, end_of_trace, edge.operation, edge.name, edge.detail});
    } else if (auto last = open.upper_bound(key); last != open.begin() && (--last)->first == key) {
      spans[last->second].end = edge.time;
      open.erase(last);
    }
  }
  put_in_order(spans, kOuterFirst);
  return spans;
}

}  // namespace

void TraceSpanWriter::add_thread(TraceThread& thread, TrackId track, int64_t end) {
  thread_ = &thread;
  track_ = track;
  labels_ = builder_.labels(thread.labels);
  now_ = extent_.start;
  std::deque<TraceSpan>& spans = thread.spans;
  if (are_written_at_end(spans)) std::reverse(spans.begin(), spans.end());
  pair_edges(thread);
  put_in_order(spans, kOuterFirst);
  for (; !spans.empty(); spans.pop_front()) open(spans.front(), end);
  close_until(kUnfinished);
}

void TraceSpanWriter::pair_edges(TraceThread& thread) {
  put_in_time_order(thread.edges);
  std::vector<TraceSpan*> begun;
  for (; !thread.edges.empty(); thread.edges.pop_front()) {
    const TraceEdge& edge = thread.edges.front();
    if (edge.frame != kNone<LocationId>) {
      thread.spans.push_back({edge.time, kUnfinished, edge.frame, edge.detail});
      begun.push_back(&thread.spans.back());
    } else if (begun.empty()) {
      ++lone_ends_;
    } else {
      begun.back()->end = edge.time;
      begun.pop_back();
    }
  }
}

void TraceSpanWriter::open(TraceSpan span, int64_t end_of_thread) {
  // Times in whole microseconds overlap by rounding alone.
  constexpr int64_t kRounding = 1000;
  close_until(std::max(span.start, now_));
  if (span.end == kUnfinished) span.end = open_.empty() ? end_of_thread : open_.back().span.end;
  // A span that outlasts the one it began in is cut to the larger of its two parts.
  const int64_t length = span.end - span.start;
  span.start = std::max(span.start, now_);
  while (!open_.empty() && span.end > open_.back().span.end) {
    const int64_t edge = open_.back().span.end;
    if (edge - span.start >= span.end - edge) {
      span.end = edge;
    } else {
      close_until(span.start = edge);
    }
  }
  span.end = std::max(span.end, span.start);
  if (length - (span.end - span.start) > kRounding) ++overlaps_;

  advance(span.start);
  TreeNode stack = stacks_.child(open_.empty() ? TreeNode::kRoot : open_.back().stack, span.frame);
  if (span.detail != kNone<LocationId>) stack = stacks_.child(stack, span.detail);
  open_.push_back({span, stack});
}

void TraceSpanWriter::close_until(int64_t time) {
  for (; !open_.empty() && open_.back().span.end <= time; open_.pop_back()) {
    const TraceSpan& span = open_.back().span;
    advance(span.end);
    LabelSetId labels = labels_;
    if (span.detail != kNone<LocationId>) {
      std::vector<Label> set = thread_->labels;
      set.push_back(Label::of_text(builder_.string(kDetailKey), name_of(span.detail)));
      labels = builder_.labels(set);
    }
    builder_.add_interval({span.start - extent_.start, span.end - extent_.start, track_,
                           name_of(span.frame), labels});
  }
}

// Gives the time up to `time` to the innermost open span.
void TraceSpanWriter::advance(int64_t time) {
  int64_t start = std::exchange(now_, time);
  if (open_.empty() || start == time) return;
  const StackId stack = json::checked(stacks_.stack(open_.back().stack));
  // A sample counts at its start, so a long stretch is cut up for a time range to get its share.
  constexpr int64_t kMostPieces = 64;
  const int64_t grain = std::max<int64_t>((extent_.end - extent_.start) / 1000, 100'000);
  for (int64_t left = std::clamp<int64_t>((time - start) / grain, 1, kMostPieces); left > 0;
       --left) {
    values_.back() = (time - start) / left;
    builder_.add_sample({stack, labels_, start - extent_.start}, values_);
    start += values_.back();
  }
}

StringId TraceSpanWriter::name_of(LocationId frame) {
  const Profile& profile = builder_.profile();
  return profile.functions[profile.lines_of(frame).front().function].name;
}

void TraceSpanWriter::add_async(std::deque<AsyncEdge> edges, std::string_view track_name) {
  // An operation's spans nest on one track, which is free again when the outermost ends.
  struct Operation {
    TrackId track{};
    std::vector<int64_t> ends;  // of its open spans
  };
  using Busy = std::pair<int64_t, TrackId>;  // until when
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> tracks;
  std::map<uint64_t, Operation> operations;
  std::vector<Interval> intervals;
  for (const AsyncSpan& span : pair_async_edges(std::move(edges), extent_.end)) {
    auto& [track, ends] = operations[span.operation];
    while (!ends.empty() && ends.back() <= span.start) ends.pop_back();
    if (ends.empty() || ends.back() < span.end) {
      ends.clear();
      if (tracks.empty() || tracks.top().first > span.start) {
        track = builder_.add_track({builder_.string(track_name), Track::Kind::kSpans});
      } else {
        track = tracks.top().second;
        tracks.pop();
      }
      tracks.emplace(span.end, track);
    }
    ends.push_back(span.end);
    intervals.push_back({span.start - extent_.start, span.end - extent_.start, track, span.name});
    if (span.detail == StringId::kEmpty) continue;
    intervals.back().labels =
        builder_.labels(std::vector{Label::of_text(builder_.string(kDetailKey), span.detail)});
  }
  // Of two intervals with the same times, the later is taken for the outer.
  for (auto at = intervals.rbegin(); at != intervals.rend(); ++at) builder_.add_interval(*at);
}

void TraceSpanWriter::finish() {
  std::vector<std::string>& notes = builder_.profile().notes;
  if (lone_ends_ > 0) {
    notes.push_back(fmt::format("left out spans that end but never begin: {}", lone_ends_));
  }
  if (overlaps_ > 0) {
    notes.push_back(fmt::format(
        "shortened spans that overlap another on their thread without nesting: {}", overlaps_));
  }
}

}  // namespace profscope
