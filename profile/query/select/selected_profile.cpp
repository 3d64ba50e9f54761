// A selection as a profile of its own, for the reports that write samples one by one.
#include <utility>
#include <vector>

#include "profile/model/base_label.h"
#include "profile/model/builder.h"
#include "profile/query/options/granularity.h"
#include "profile/query/select/selection.h"

namespace profscope {
namespace {

// The selection has the factor of its own sample type, and each of the others needs another.
Normalization normalization_of_type(const Selection& selection, size_t type) {
  if (!selection.normalized_by) return {};
  return normalization_of(
      sum_by_stack(selection.profile, *selection.normalized_by, type, false, {}).total);
}

}  // namespace

Profile to_profile(const Selection& selection) {
  const Profile& source = selection.profile;
  Profile header = source;
  header.chunks.clear();
  if (selection.census) {
    // One census is an ordinary heap profile.
    header.censuses.clear();
    header.events.clear();
    for (SampleType& type : header.sample_types) type.is_gauge = false;
  }
  header.stacks = {};
  for (Run& run : header.runs) run.side = Side::kAfter;
  ProfileBuilder builder(std::move(header));
  Table<StackId, StackId> stacks(source.stacks.size(), kNone<StackId>);
  std::vector<LocationId> visible;
  std::vector<int64_t> values;
  std::vector<SignedValues> columns;
  while (columns.size() < source.sample_types.size()) {
    columns.emplace_back(normalization_of_type(selection, columns.size()));
  }
  selection.for_each_sample([&](const SelectedSample& sample) {
    StackId& stack = stacks[sample.stack];
    if (stack == kNone<StackId>) {
      visible.clear();
      for (const LocationId id : selection.locations(sample.stack)) {
        if (selection.visible->hidden[id] == 0) visible.push_back(id);
      }
      stack = builder.profile().stacks.add(visible);
    }
    sample.chunk->read_values(sample.row, values);
    for (size_t type = 0; type < values.size(); ++type) {
      values[type] = columns[type].next(sample.side, values[type]);
    }
    LabelSetId labels = selection.shown_labels[sample.labels];
    if (sample.side != source.side_of(sample.run)) {
      labels = with_base_label(builder.profile(), labels, sample.side);
    }
    builder.add_sample({stack, labels, selection.census ? kNoTime : sample.time, sample.run},
                       values);
  });
  return std::move(builder).finish();
}

void aggregate(Profile& profile, const Options& options, std::string_view default_granularity) {
  const Granularity kept = Granularity::of(options, default_granularity);
  for (Mapping& mapping : profile.mappings) {
    mapping.has_inline_frames &= kept.inlines;
    mapping.has_functions &= kept.function;
    mapping.has_filenames &= kept.file;
    mapping.has_line_numbers &= kept.line;
  }
  for (Function& function : profile.functions) {
    if (!kept.function) function.name = function.system_name = StringId::kEmpty;
    if (!kept.file) function.file = StringId::kEmpty;
  }
  for (Location& location : profile.locations) {
    if (!kept.address) location.address = 0;
    if (kept.inlines || location.line_count == 0) continue;
    location.first_line += location.line_count - 1;
    location.line_count = 1;
  }
  for (Line& line : profile.lines) {
    if (!kept.line) line.line = 0;
    if (!kept.column) line.column = 0;
  }
}

}  // namespace profscope
