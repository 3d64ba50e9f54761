// A selection as a profile of its own, for the reports that write samples one by one.
#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "profile/model/builder.h"
#include "profile/query/options/granularity.h"
#include "profile/query/select/selection.h"

namespace profscope {
namespace {

// The set with or without the mark of a comparison's base.
LabelSetId with_side(ProfileBuilder& builder, LabelSetId set, bool is_base) {
  const Label mark = builder.text_label(kBaseLabelKey, "true");
  const std::span<const Label> old = builder.profile().label_sets[set];
  std::vector<Label> labels;
  std::remove_copy(old.begin(), old.end(), std::back_inserter(labels), mark);
  if (is_base) labels.push_back(mark);
  return builder.labels(labels);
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
  ProfileBuilder builder(std::move(header));
  std::vector<LocationId> stack;
  std::vector<int64_t> values;
  for (const SelectedPart& part : selection.parts) {
    for (const SelectedSample& sample : part.samples) {
      stack.clear();
      std::copy_if(sample.stack().begin(), sample.stack().end(), std::back_inserter(stack),
                   [&](LocationId id) { return selection.hidden[id] == 0; });
      const auto row = part.chunk->row_values(sample.row, source.sample_types.size());
      values.assign(row.begin(), row.end());
      LabelSetId labels = selection.shown_labels[part.labels(sample)];
      if (selection.is_comparison && source.is_base(part.labels(sample)) != (sample.is_base != 0)) {
        for (int64_t& value : values) value = -value;
        labels = with_side(builder, labels, sample.is_base != 0);
      }
      values[selection.type_index] = sample.value;
      builder.add_sample(stack, values, labels, selection.census ? kNoTime : part.time(sample));
    }
  }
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
