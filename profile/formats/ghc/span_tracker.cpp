#include "profile/formats/ghc/span_tracker.h"

#include <algorithm>
#include <bit>

#include "profile/base/text.h"
#include "profile/model/event_names.h"

namespace profscope {
namespace {

// A program that starts spans and never stops them nests without end, and the work for each event
// grows with the depth. So work on more spans than this is paid for from an allowance.
constexpr size_t kFreeSpanDepth = 256;

size_t beyond_free_depth(size_t spans) { return spans - std::min(spans, kFreeSpanDepth); }

}  // namespace

void SpanTracker::Unmatched::add(std::string_view name) {
  constexpr size_t kExamples = 5;
  ++count;
  if (examples.size() == kExamples) return;
  std::string quoted = quote(name);
  if (std::ranges::find(examples, quoted) == examples.end()) examples.push_back(std::move(quoted));
}

std::string SpanTracker::Unmatched::note(std::string_view what) const {
  return fmt::format("{} unmatched {}: {}", count, what, join(examples, ", "));
}

std::optional<SpanTracker::Edge> SpanTracker::parse(ProfileBuilder& builder,
                                                    std::string_view text) {
  Edge edge;
  // One prefix may begin the other.
  const bool stop_is_likelier =
      stop_prefix_.size() > start_prefix_.size() && text.starts_with(stop_prefix_);
  edge.is_start = !stop_is_likelier && consume_prefix(text, start_prefix_);
  if (edge.is_start || consume_prefix(text, stop_prefix_)) {
    text = trim(text);
    if (const size_t space = text.find(' '); space != std::string_view::npos) {
      edge.sort_index = parse_int(text.substr(0, space));
      if (edge.sort_index) text.remove_prefix(space);
    }
  } else {
    edge.is_start = consume_prefix(text, "GHC:started:");
    if (!edge.is_start && !consume_prefix(text, "GHC:finished:")) return std::nullopt;
    has_compiler_phases_ = true;
  }
  text = trim(text);
  if (text.empty()) return std::nullopt;
  edge.key = builder.string(text);
  if (const size_t bracket = text.rfind(" [");
      bracket != std::string_view::npos && text.ends_with(']')) {
    edge.module = builder.string(text.substr(bracket + 2, text.size() - bracket - 3));
    text = trim(text.substr(0, bracket));
  }
  edge.name = builder.string(text);
  edge.frame = builder.frame(text);
  return edge;
}

const SpanTracker::Edge* SpanTracker::edge_of(ProfileBuilder& builder, StringId text) {
  constexpr size_t kMostCachedEdges = 4096;
  if (const auto known = edges_.find(text); known != edges_.end()) return &known->second;
  const std::optional<Edge> edge = parse(builder, builder.profile().text(text));
  if (!edge) return nullptr;
  if (edges_.size() == kMostCachedEdges) edges_.clear();
  return &edges_.emplace(text, *edge).first->second;
}

void SpanTracker::read(ProfileBuilder& builder, const Scheduler& scheduler, uint16_t capability,
                       const Marker& event) {
  const Edge* edge = edge_of(builder, event.name);
  if (edge == nullptr) return;
  const std::optional<uint32_t> thread = scheduler.running_on(capability);
  const Owner owner = thread ? Owner{*thread} : ~Owner{capability};

  std::optional<Marker>& unpaired = nests_[owner].unpaired;
  if (unpaired && unpaired->name == event.name && unpaired->kind != event.kind) {
    unpaired.reset();  // the same edge, logged as both a message and a marker
    return;
  }
  unpaired = event;

  if (edge->is_start) {
    start(builder, owner, *edge, event.time);
  } else if (const auto open = find_open(owner, *edge)) {
    stop(builder, scheduler, open->first, open->second, edge->name, event.time);
  } else {
    stray_stops_.add(builder.profile().text(edge->key));
  }
}

void SpanTracker::start(ProfileBuilder& builder, Owner owner, const Edge& edge, int64_t time) {
  Nest& nest = nests_[owner];
  count_time(builder, nest, time);
  if (open_counts_.empty()) count_time_outside(builder, time);
  ++open_counts_[{edge.key, owner}];

  OpenSpan span{edge, nest.since};
  if (edge.module == StringId::kEmpty && !nest.open.empty()) {
    span.edge.module = nest.open.back().edge.module;
  }
  const bool is_plain = span.edge.module == StringId::kEmpty && !edge.sort_index;
  if (is_plain && !nest.plain_labels) nest.plain_labels = labels_of(builder, owner, span.edge);
  span.labels = is_plain ? *nest.plain_labels : labels_of(builder, owner, span.edge);
  nest.open.push_back(span);
}

LabelSetId SpanTracker::labels_of(ProfileBuilder& builder, Owner owner, const Edge& edge) {
  std::vector<Label> labels;
  if (owner >= 0) labels.push_back(builder.number_label(kThreadKey, owner));
  if (edge.module != StringId::kEmpty) {
    labels.push_back(Label::of_text(builder.string(kModuleKey), edge.module));
  }
  if (edge.sort_index) labels.push_back(builder.number_label(kSortIndexKey, *edge.sort_index));
  return builder.labels(labels);
}

// The innermost span with that key, preferring the owner's own, and then the same sort index.
std::optional<std::pair<SpanTracker::Owner, size_t>> SpanTracker::find_open(Owner owner,
                                                                            const Edge& edge) {
  if (!open_counts_.contains({edge.key, owner})) {
    const auto other = open_counts_.lower_bound({edge.key, INT64_MIN});
    if (other == open_counts_.end() || other->first.first != edge.key) return std::nullopt;
    owner = other->first.second;
  }
  const std::vector<OpenSpan>& open = nests_[owner].open;
  std::optional<std::pair<Owner, size_t>> found;
  for (size_t depth = open.size(); depth-- > 0;) {
    if (open.size() - depth > kFreeSpanDepth) {
      has_lost_stops_ |= search_allowance_ == 0 && !found;
      if (search_allowance_ == 0) break;
      --search_allowance_;
    }
    if (open[depth].edge.key != edge.key) continue;
    if (open[depth].edge.sort_index == edge.sort_index) return std::pair(owner, depth);
    if (!found) found = {owner, depth};
  }
  return found;
}

void SpanTracker::stop(ProfileBuilder& builder, const Scheduler& scheduler, Owner owner,
                       size_t depth, StringId name, int64_t time) {
  constexpr int kLastLane = 63;
  Nest& nest = nests_[owner];
  count_time(builder, nest, time);
  const OpenSpan span = nest.open[depth];
  nest.open.erase(nest.open.begin() + static_cast<ptrdiff_t>(depth));
  if (const auto count = open_counts_.find({span.edge.key, owner}); --count->second == 0) {
    open_counts_.erase(count);
  }
  outside_since_ = std::max(outside_since_, nest.since);

  // The intervals of a track must nest, so spans that cross go to different tracks.
  const auto lane = static_cast<size_t>(std::min(std::countr_one(span.crossed_lanes), kLastLane));
  for (size_t inner = depth; inner < nest.open.size(); ++inner) {
    nest.open[inner].crossed_lanes |= uint64_t{1} << lane;
  }
  while (nest.lanes.size() <= lane) {
    Track track{builder.string("spans"), Track::Kind::kSpans};
    if (owner >= 0) {
      const std::string thread = scheduler.name_of(builder.profile(), static_cast<uint32_t>(owner));
      track.name = builder.string("spans of " + thread);
      track.thread = builder.string(std::to_string(owner));
    }
    nest.lanes.push_back(builder.add_track(track));
  }
  builder.add_interval({span.start, nest.since, nest.lanes[lane], name, span.labels});
}

void SpanTracker::count_time(ProfileBuilder& builder, Nest& nest, int64_t time) {
  if (time <= nest.since) return;
  if (!nest.open.empty()) {
    samples_.add(builder, stack_of(builder, nest.open), nest.open.back().labels, nest.since, time);
  }
  nest.since = time;
}

// Leaf first. Once the allowance is spent, a deep stack keeps only its two ends.
std::span<const LocationId> SpanTracker::stack_of(ProfileBuilder& builder,
                                                  std::span<const OpenSpan> open) {
  const auto append = [&](std::span<const OpenSpan> spans) {
    for (size_t at = spans.size(); at-- > 0;) stack_.push_back(spans[at].edge.frame);
  };
  stack_.clear();
  if (const size_t cost = beyond_free_depth(open.size()); cost <= frame_allowance_) {
    frame_allowance_ -= cost;
    append(open);
  } else {
    has_short_stacks_ = true;
    append(open.last(kFreeSpanDepth / 2));
    stack_.push_back(builder.frame("(spans left out)"));
    append(open.first(kFreeSpanDepth / 2));
  }
  return stack_;
}

void SpanTracker::count_time_outside(ProfileBuilder& builder, int64_t time) {
  const LocationId frame = builder.frame(kOutsideSpans);
  samples_.add(builder, {&frame, 1}, LabelSetId::kEmpty, outside_since_, time);
}

void SpanTracker::forget_thread(uint32_t thread) {
  const auto nest = nests_.find(thread);
  if (nest != nests_.end() && nest->second.open.empty()) nests_.erase(nest);
}

void SpanTracker::close(ProfileBuilder& builder, const Scheduler& scheduler, int64_t time,
                        bool is_over) {
  Unmatched unfinished;
  UnfinishedSpans renamings;
  for (auto& [owner, nest] : nests_) {
    if (nest.open.empty()) continue;
    auto& spans = renamings.emplace(std::max<Owner>(owner, -1), nest.open.size())->second;
    while (!nest.open.empty()) {
      const Edge& edge = nest.open.back().edge;
      unfinished.add(builder.profile().text(edge.key));
      const std::string name = fmt::format("{} (unfinished)", builder.profile().text(edge.name));
      spans[nest.open.size() - 1] = {nest.open.back().start, edge.frame, builder.frame(name)};
      stop(builder, scheduler, owner, nest.open.size() - 1, builder.string(name), time);
    }
  }
  count_time_outside(builder, time);
  flush(builder);
  rename_unfinished_spans(builder, renamings);
  std::vector<std::string>& notes = builder.profile().notes;
  if (unfinished.count > 0 && is_over) {
    notes.push_back(unfinished.note("START, shown as unfinished up to the end of the log"));
  }
  if (stray_stops_.count > 0) notes.push_back(stray_stops_.note("STOP, ignored"));
  if (has_short_stacks_) {
    notes.push_back(fmt::format(
        "spans nest so deep that some stacks keep only their outer and inner {}; the cum values of "
        "those between are too low, except in -spans",
        kFreeSpanDepth / 2));
  }
  if (has_lost_stops_) {
    notes.push_back(fmt::format(
        "spans cross so often that some STOPs were not matched with a START over {} spans out",
        kFreeSpanDepth));
  }
}

void SpanTracker::translate(Importer& copy) {
  edges_.clear();
  open_counts_.clear();
  for (auto& [owner, nest] : nests_) {
    nest.plain_labels.reset();
    for (TrackId& lane : nest.lanes) lane = copy.track(lane);
    if (nest.unpaired) nest.unpaired->name = copy.string(nest.unpaired->name);
    for (OpenSpan& span : nest.open) {
      for (StringId* text : {&span.edge.key, &span.edge.name, &span.edge.module}) {
        *text = copy.string(*text);
      }
      span.edge.frame = copy.location(span.edge.frame);
      span.labels = copy.labels(span.labels);
      ++open_counts_[{span.edge.key, owner}];
    }
  }
}

}  // namespace profscope
