// The first step of every query: options -> the samples that count, and their frames.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "profile/query/names/nodes.h"
#include "profile/query/options/query.h"
#include "profile/query/options/time_range.h"
#include "profile/query/select/selected_samples.h"

namespace profscope {

// The selected samples of one chunk, in order. Parts can be worked on in parallel.
struct SelectedPart {
  const SampleChunk* chunk = nullptr;
  SelectedSamples samples;
  std::vector<LocationId> extended_stacks;  // what `leaf` points into under tagroot and tagleaf

  LabelSetId labels(const SelectedSample& sample) const { return chunk->labels[sample.row]; }
  int64_t time(const SelectedSample& sample) const { return chunk->time(sample.row); }
};

struct SelectionTotals {
  int64_t reference = 0;  // what pprof's percentages are of
  int64_t whole = 0;      // the sum of the values before any filter but the choice of census
  int64_t filtered = 0;   // the sum of the selected values
  int64_t before = 0;     // in a comparison: filtered = after - before
  int64_t after = 0;
};

// Move-only: its parts point into its own storage.
struct Selection {
  // The queried profile as the filters left its tables: lines narrowed, and locations added for
  // tagroot, tagleaf and own_code. The IDs of the original are valid here.
  Profile profile;
  size_t type_index = 0;
  std::vector<SelectedPart> parts;
  std::vector<LocationId> library_stack;  // under own_code, the stack of samples with none
  Table<LocationId, uint8_t> hidden;
  NodeTable node_table;
  // Each label set after tagshow and taghide.
  Table<LabelSetId, LabelSetId> shown_labels;
  SelectionTotals totals;
  TimeRange range;
  std::optional<size_t> census;       // for a gauge: the one in use, in profile.censuses
  std::optional<size_t> base_census;  // the one that it is compared with
  bool is_comparison = false;
  bool mean = false;
  bool collapse_recursion = false;

  Selection() = default;
  Selection(Selection&&) = default;
  Selection& operator=(Selection&&) = default;

  const SampleType& type() const { return profile.sample_types[type_index]; }
  const Table<NodeId, Node>& nodes() const { return node_table.nodes; }
  // What -mean divides by: the sample's first value. 0 without -mean.
  int64_t divisor(const SelectedPart& part, const SelectedSample& sample) const {
    return mean ? part.chunk->values[sample.row * profile.sample_types.size()] : 0;
  }
  // The sample's frames, leaf first, valid until `scratch` is used again.
  std::span<const Frame> frames(const SelectedSample& sample, std::vector<Frame>& scratch) const;
  // The node of the first of them; kNone if there is none.
  NodeId leaf(const SelectedSample& sample) const {
    for (const LocationId location : sample.stack()) {
      const FramePair pair = node_table.pairs[location];
      if (pair.count() != 0) return pair.first().node();
    }
    return kNone<NodeId>;
  }
};

// What a report needs beyond the user's options.
struct SelectionNeeds {
  std::string_view granularity = "functions";  // where the options name none
  bool objects = false;                        // nodes are also told apart by binary and start line
  bool every_census = false;  // keep all the censuses in the range: for a series, never for a sum
  bool time_label = false;    // show the time among the labels, as the file had it
  bool nodes = true;          // false leaves node_table empty
};

Result<Selection> select_samples(const Query& query, const SelectionNeeds& needs = {});

// The index of the sample type that `sample_index` names: a number, a type, or "" for the default.
Result<size_t> find_sample_type(const Profile& profile, std::string_view sample_index);

// The selected samples, with all their sample types, as a profile of their own. The tables keep
// their unused rows, as in pprof; `compact` drops them.
Profile to_profile(const Selection& selection);

// Erases from the tables what the granularity merges, as pprof does before -raw, -proto and
// -traces. Nothing changes at "addresses" with inlining.
void aggregate(Profile& profile, const Options& options, std::string_view default_granularity);

}  // namespace profscope
