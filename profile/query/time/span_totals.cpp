#include "profile/query/time/span_totals.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "profile/base/hash.h"
#include "profile/model/builder.h"
#include "profile/model/event_names.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/select/pseudo_frames.h"
#include "profile/query/select/selection.h"

namespace profscope {
namespace {

constexpr uint32_t kNoSpanGroup = UINT32_MAX;
// Spans that are never stopped nest without end. If the groups' stacks would hold more names than
// this, filters see only the two ends of a deep one.
constexpr size_t kMostSpanNames = size_t{1} << 24;
constexpr size_t kSpanStackEnd = 128;

// The spans with one name and set of labels, inside those of one other group.
struct SpanGroup {
  uint32_t parent = kNoSpanGroup;
  StringId name{};
  LabelSetId labels{};
  RunId run{};
  // To a filter, a name that repeats says nothing new, so these pass over recursive groups.
  uint32_t outer = kNoSpanGroup;      // the next group out
  uint32_t outer_end = kNoSpanGroup;  // the one at the depth kSpanStackEnd, for those inside it
  uint32_t depth = 1;
  bool is_recursive = false;
  bool is_in_range = false;
  SpanTimes times{};
  std::vector<SpanRow::Stretch> stretches{};
};

class SpanGrouper {
 public:
  SpanGrouper(TimeRange range, bool with_stretches)
      : range_(range), with_stretches_(with_stretches) {}

  void add_intervals(const Profile& profile) {
    Table<TrackId, std::vector<const Interval*>> tracks(profile.tracks.size());
    for (const auto& chunk : profile.events) {
      for (const Interval& interval : chunk->intervals) {
        if (interval.kind == Interval::Kind::kSpan) tracks[interval.track].push_back(&interval);
      }
    }
    open_counts_ = Table<StringId, uint32_t>(profile.strings.size());
    for (const TrackId track : tracks.ids()) add_track(tracks[track], profile.tracks[track].run);
  }

  // The reader knows where each log ended, and left this time as samples.
  void add_time_outside(const Profile& profile) {
    const Result<size_t> type = find_sample_type(profile, kSpanType);
    const StringId outside = profile.strings.find(kOutsideSpans);
    if (!type || outside == kNone<StringId>) return;
    for (const auto& chunk : profile.chunks) {
      for (uint32_t row = 0; row < chunk->size(); ++row) {
        const int64_t value = chunk->values[*type][row];
        if (value == 0) continue;
        const SampleKey sample = chunk->key(row);
        const std::span<const LocationId> stack = profile.stacks[sample.stack];
        if (stack.size() != 1 || sample.time < 0) continue;
        const std::span<const Line> lines = profile.lines_of(stack[0]);
        if (lines.empty() || profile.functions[lines[0].function].name != outside) continue;
        int64_t end = sample.time;
        add_saturating(end, value < 0 ? -value : value);
        add_time(group_of(kNoSpanGroup, outside, sample.labels, sample.run), sample.time, end);
      }
    }
  }

  // Calls `visit` on the names of a group and of those around it, from the inside.
  template <class Visit>
  void for_each_name(uint32_t group, Visit visit) const {
    for (size_t count = 1; group != kNoSpanGroup; ++count) {
      const SpanGroup& at = groups[group];
      visit(at.name);
      const bool skips = count == kSpanStackEnd && at.depth > kSpanStackEnd && shortens_stacks();
      group = skips ? at.outer_end : at.outer;
    }
  }

  bool shortens_stacks() const { return deep_name_count_ > kMostSpanNames; }

  std::vector<SpanGroup> groups;

 private:
  // A reader records a span when it ends. So going backwards in time meets each before those inside
  // it, and seldom needs a sort, which took a quarter of the time for a large log.
  void add_track(std::vector<const Interval*>& spans, RunId run) {
    const auto encloses_or_follows = [](const Interval* a, const Interval* b) {
      return std::tie(b->end, a->start) < std::tie(a->end, b->start);
    };
    std::reverse(spans.begin(), spans.end());
    if (!std::is_sorted(spans.begin(), spans.end(), encloses_or_follows)) {
      std::stable_sort(spans.begin(), spans.end(), encloses_or_follows);
    }
    std::vector<std::pair<const Interval*, uint32_t>> open;  // with its group
    const auto close = [&] {
      --open_counts_[open.back().first->name];
      open.pop_back();
    };
    for (const Interval* span : spans) {
      while (!open.empty() && open.back().first->start > span->start) close();
      const uint32_t parent = open.empty() ? kNoSpanGroup : open.back().second;
      open.emplace_back(span, group_of(parent, span->name, span->labels, run));
      groups[open.back().second].is_recursive = open_counts_[span->name]++ > 0;
      const std::optional<int64_t> length = add_time(open.back().second, span->start, span->end);
      if (!length) continue;
      groups[open.back().second].times.lengths.add(*length);
      if (parent != kNoSpanGroup) add_saturating(groups[parent].times.self, -*length);
    }
    while (!open.empty()) close();
  }

  uint32_t group_of(uint32_t parent, StringId name, LabelSetId labels, RunId run) {
    const auto equals = [&](uint32_t at) {
      return groups[at].parent == parent && groups[at].name == name &&
             groups[at].labels == labels && groups[at].run == run;
    };
    return index_.find_or_add(hash_fields(parent, name, labels, run), equals, [&] {
      SpanGroup group{parent, name, labels, run};
      if (parent != kNoSpanGroup) link_outwards(group);
      groups.push_back(group);
      return static_cast<uint32_t>(groups.size() - 1);
    });
  }

  void link_outwards(SpanGroup& group) {
    group.outer = groups[group.parent].is_recursive ? groups[group.parent].outer : group.parent;
    const SpanGroup& outer = groups[group.outer];
    group.outer_end = outer.depth == kSpanStackEnd ? group.outer : outer.outer_end;
    group.depth = outer.depth + 1;
    if (group.depth > 2 * kSpanStackEnd) deep_name_count_ += group.depth;
  }

  std::optional<int64_t> add_time(uint32_t at, int64_t start, int64_t end) {
    const std::optional<int64_t> length = length_within(start, end, range_);
    if (!length) return length;
    SpanGroup& group = groups[at];
    group.is_in_range = true;
    add_saturating(group.times.self, *length);
    if (!group.is_recursive) add_saturating(group.times.total, *length);
    if (with_stretches_) {
      group.stretches.push_back({std::max(start, range_.start), std::min(end, range_.end)});
    }
    return length;
  }

  TimeRange range_;
  bool with_stretches_;
  HashIndex<uint32_t> index_;
  Table<StringId, uint32_t> open_counts_;  // by name, of the spans around the one being added
  size_t deep_name_count_ = 0;
};

void warn_of_short_span_stacks(const Query& query, const SpanGrouper& grouper) {
  const Options& options = query.options;
  const bool asks_of_outer_spans = !options.focus.empty() || !options.ignore.empty() ||
                                   !options.show_from.empty() || !options.prune_from.empty();
  if (!asks_of_outer_spans || !grouper.shortens_stacks()) return;
  query.environment.warn(fmt::format(
      "spans nest so deep that filters see only the outer and inner {} of those around a span",
      kSpanStackEnd));
}

// One sample for each group, whose value is its index, so that the filters can do their usual work.
Profile profile_of_groups(Profile profile, const SpanGrouper& grouper) {
  profile.stacks = {};
  profile.chunks.clear();
  profile.events.clear();
  profile.censuses.clear();
  profile.normalized = false;
  profile.sample_types = {{std::string(kSpanType), "count"}};
  ProfileBuilder builder(std::move(profile));
  std::vector<LocationId> stack;
  for (uint32_t group = 0; group < grouper.groups.size(); ++group) {
    stack.clear();
    grouper.for_each_name(group, [&](StringId name) {
      stack.push_back(builder.frame(builder.profile().text(name)));
    });
    const SpanGroup& own = grouper.groups[group];
    builder.add_sample({builder.stack(stack), own.labels, kNoTime, own.run},
                       std::array{int64_t{group}});
  }
  return std::move(builder).finish();
}

std::string span_row_label(const Profile& profile, const SpanGroup& group, const Options& options) {
  std::string text(profile.text(group.name));
  for (const std::string* keys : {&options.tagroot, &options.tagleaf}) {
    for (const std::string_view key : split_keys(*keys)) {
      const Label* label = profile.label_sets.find(group.labels, profile.strings.find(key));
      if (label != nullptr) text += " [" + label_value_text(profile, *label) + "]";
    }
  }
  return text;
}

void add_group_to_row(const Profile& profile, const SpanGroup& group, Side side, SpanRow& row) {
  row.name = profile.text(group.name);
  SpanTimes& times = side == Side::kBefore ? row.before : row.times;
  times.lengths.add(group.times.lengths);
  add_saturating(times.total, group.times.total);
  add_saturating(times.self, group.times.self);
  if (side == Side::kAfter)
    row.stretches.insert(row.stretches.end(), group.stretches.begin(), group.stretches.end());
  if (const Label* index =
          profile.label_sets.find(group.labels, profile.strings.find(kSortIndexKey))) {
    row.sort_index = std::min(row.sort_index.value_or(INT64_MAX), index->number);
  }
}

// Whether the filters left the sample's own span, and not only those around it.
bool keeps_own_span(const Selection& selection, StackId stack) {
  const std::span<const LocationId> whole = selection.profile.stacks[stack];
  return selection.locations(stack).data() == whole.data() &&
         selection.visible->hidden[whole.front()] == 0;
}

}  // namespace

Result<SpanTotals> total_spans(const Query& query, bool with_stretches) {
  const Profile& profile = query.profile;
  TRY_ASSIGN(const TimeRange range, parse_time_range(query.options.time_range));
  SpanGrouper grouper(range, with_stretches);
  grouper.add_intervals(profile);
  warn_of_short_span_stacks(query, grouper);
  grouper.add_time_outside(profile);

  const Profile groups = profile_of_groups(profile, grouper);
  Query filters{groups, query.options, query.environment};
  Options& options = filters.options;
  options.sample_index = options.time_range = options.tagroot = options.tagleaf = "";
  TRY_ASSIGN(const Selection selection,
             select_samples(filters, {.nodes = false, .run_means = false}));

  std::map<std::string, SpanRow> rows;
  selection.for_each_sample([&](const SelectedSample& sample) {
    const SpanGroup& group = grouper.groups[static_cast<size_t>(sample.value)];
    if (!group.is_in_range || !keeps_own_span(selection, sample.stack)) return;
    add_group_to_row(profile, group, sample.side,
                     rows[span_row_label(profile, group, query.options)]);
  });

  if (profile.has_trials()) {
    query.environment.warn("spans are summed over all the runs; -compare gives their means");
  }
  SpanTotals totals{{}, selection.is_comparison};
  for (auto& [label, row] : rows) {
    row.label = label;
    totals.rows.push_back(std::move(row));
  }
  const auto rank = [](const SpanRow& row) {
    return std::tuple(row.label.starts_with(kOutsideSpans), row.sort_index.value_or(INT64_MAX),
                      -row.times.total, -row.before.total);
  };
  std::stable_sort(totals.rows.begin(), totals.rows.end(),
                   [&](const SpanRow& a, const SpanRow& b) { return rank(a) < rank(b); });
  return totals;
}

}  // namespace profscope
