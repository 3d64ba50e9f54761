// The first step of every query: options -> the samples that count, their sum for each stack, and
// the frames that stay. See docs/architecture.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/blocks.h"
#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/names/nodes.h"
#include "profile/query/options/query_cache.h"
#include "profile/query/select/frame_filter.h"
#include "profile/query/select/normalization.h"
#include "profile/query/select/stack_sums.h"

namespace profscope {

// A sample as it was recorded: not normalized, and not negated.
struct SelectedSample : SampleKey {
  Side side;
  int64_t value;  // may be 0
  const SampleChunk* chunk;
  size_t row;

  int64_t value_of(size_t type) const { return chunk->values[type][row]; }
};

struct SelectionTotals {
  int64_t reference = 0;       // what pprof's percentages are of
  int64_t whole = 0;           // the net value before any filter but the choice of census
  SideWeights filtered;        // of the selected samples, normalized
  BySide<int64_t> magnitudes;  // of the same, as recorded

  int64_t net() const { return filtered.after.sum - filtered.before.sum; }
  size_t bytes() const { return sizeof *this; }
};

// Cheap to copy: it shares its parts with the cache.
struct Selection {
  // The queried profile as the filters left its tables: lines narrowed, and locations and stacks
  // added for tagroot, tagleaf and own_code.
  Profile profile;
  size_t type_index = 0;
  bool mean = false;
  bool collapse_recursion = false;
  bool is_comparison = false;
  TimeRange range;
  std::optional<size_t> census;       // for a gauge: the one in use, in profile.censuses
  std::optional<size_t> base_census;  // the one that it is compared with

  SampleFilter samples;
  Shared<StackSums> sums;
  Shared<VisibleFrames> visible;
  Shared<StackCuts> cuts;
  Shared<NodeTable> node_table;  // null if it was not asked for
  // Each label set after tagshow and taghide.
  ShownLabels shown_labels;
  Normalization normalization;
  std::optional<SampleFilter> normalized_by;  // the samples whose totals that makes equal
  SelectionTotals totals;
  CacheKey key;      // of all the above, for the steps that build on it
  size_t bytes = 0;  // of the parts that it keeps alive

  const SampleType& type() const { return profile.sample_types[type_index]; }
  const Table<NodeId, Node>& nodes() const { return node_table->nodes; }
  // After less before, with the sums normalized first.
  Weight net(const SideWeights& weights) const { return normalization(weights).net(); }
  // The divisor is the sample's first value under -mean.
  Weight weight(const SelectedSample& sample) const {
    return {sample.value, mean ? sample.value_of(0) : 0};
  }

  bool keeps(StackId stack) const {
    return cuts->empty() || (*cuts)[stack].first != StackCut::kDropped;
  }
  // These three take a stack that it keeps. Its locations, leaf first; hidden ones have no frames.
  std::span<const LocationId> locations(StackId stack) const {
    if (cuts->empty()) return profile.stacks[stack];
    const StackCut cut = (*cuts)[stack];
    if (cut.first == StackCut::kLibrary) return {&visible->library_frame, 1};
    return profile.stacks[stack].subspan(cut.first, cut.count);
  }
  // Its frames, leaf first, valid until `scratch` is used again.
  std::span<const Frame> frames(StackId stack, std::vector<Frame>& scratch) const;
  // The first of them, or none.
  std::span<const Frame> leaf(StackId stack) const;

  // Calls visit(state, stack) for each stack that has weight, in parallel. Each worker that takes
  // part gets a state from make(), and those are returned.
  template <class Make, class Visit>
  auto for_each_stack(const Environment& environment, Make make, Visit visit) const;

  // Calls visit(sample) in the order of the file.
  template <class Visit>
  void for_each_sample(const SampleChunk& chunk, Visit visit) const;
  template <class Visit>
  void for_each_sample(Visit visit) const {
    for (const auto& chunk : profile.chunks) for_each_sample(*chunk, visit);
  }
};

// What a report needs beyond the user's options.
struct SelectionNeeds {
  std::string_view granularity = "functions";  // where the options name none
  bool objects = false;                        // nodes are also told apart by binary and start line
  bool every_census = false;  // keep all the censuses in the range: for a series, never for a sum
  bool pprof_labels = false;  // show times and sides among the labels, as pprof's files have them
  bool nodes = true;
  bool run_means = true;  // off, the values of trials stay as they were recorded
};

Result<Selection> select_samples(const Query& query, const SelectionNeeds& needs = {});

// What gives the "after" side the total of the other.
Normalization normalization_of(const BySide<SideTotal>& totals);

// Of the stacks that it keeps, as recorded.
BySide<SideTotal> total_of_stacks(const Selection& selection, const Environment& environment);

// The index of the sample type that `sample_index` names: a number, a type, or "" for the default.
Result<size_t> find_sample_type(const Profile& profile, std::string_view sample_index);

// The selected samples, with all their sample types, as a profile in pprof's form: the samples from
// before are negated. The tables keep their unused rows, as in pprof; `compact` drops them.
Profile to_profile(const Selection& selection);

// Erases from the tables what the granularity merges, as pprof does before -raw, -proto and
// -traces. Nothing changes at "addresses" with inlining.
void aggregate(Profile& profile, const Options& options, std::string_view default_granularity);

template <class Make, class Visit>
auto Selection::for_each_stack(const Environment& environment, Make make, Visit visit) const {
  const auto visit_if_selected = [&](auto& state, size_t at) {
    const auto stack = id_at<StackId>(at);
    if (sums->has_weight(stack) && keeps(stack) && !environment.cancelled()) visit(state, stack);
  };
  return for_each_with_state(*environment.executor, profile.stacks.size(), 2048, make,
                             visit_if_selected);
}

template <class Visit>
void Selection::for_each_sample(const SampleChunk& chunk, Visit visit) const {
  const auto stacks = chunk.stacks.reader();
  const auto labels = chunk.labels.reader();
  const auto times = chunk.times.reader();
  const auto runs = chunk.runs.reader();
  const auto values = chunk.values[type_index].reader();
  samples.for_each_row(chunk, [&](size_t row, Side side) {
    if (!keeps(stacks[row])) return;
    visit(SelectedSample{
        {stacks[row], labels[row], times[row], runs[row]}, side, values[row], &chunk, row});
  });
}

}  // namespace profscope
