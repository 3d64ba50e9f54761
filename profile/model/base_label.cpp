#include "profile/model/base_label.h"

#include <algorithm>
#include <vector>

#include "profile/model/edit.h"

namespace profscope {

Label base_label(Profile& profile) {
  const StringId key = profile.strings.intern(kBaseLabelKey);
  return Label::of_text(key, profile.strings.intern("true"));
}

LabelSetId with_base_label(Profile& profile, LabelSetId set, Side side) {
  const Label mark = base_label(profile);
  std::vector<Label> labels(profile.label_sets[set].begin(), profile.label_sets[set].end());
  const auto found = std::find(labels.begin(), labels.end(), mark);
  if ((found != labels.end()) == (side == Side::kBefore)) return set;
  if (found == labels.end()) {
    labels.push_back(mark);
  } else {
    std::erase(labels, mark);
  }
  return profile.label_sets.intern(labels);
}

void read_base_labels(Profile& profile) {
  if (profile.strings.find(kBaseLabelKey) == kNone<StringId>) return;
  const Label mark = base_label(profile);
  Table<LabelSetId, uint8_t> is_marked;
  for (const LabelSetId set : profile.label_sets.ids()) {
    const std::span<const Label> labels = profile.label_sets[set];
    is_marked.add(std::find(labels.begin(), labels.end(), mark) != labels.end());
  }
  if (std::find(is_marked.begin(), is_marked.end(), 1) == is_marked.end()) return;

  Table<RunId, RunId> before(profile.runs.size());
  for (const RunId run : before.ids()) {
    before[run] = profile.find_or_add_run({profile.runs[run].name, Side::kBefore});
  }
  edit_chunks(profile, [&](SampleChunk& chunk) {
    chunk.runs = chunk.runs.map(
        [&](RunId run, size_t row) { return is_marked[chunk.labels[row]] ? before[run] : run; });
  });
  Table<TrackId, uint8_t> is_moved(profile.tracks.size());
  for (const auto& chunk : profile.events) {
    for (const Interval& interval : chunk->intervals) {
      is_moved[interval.track] |= is_marked[interval.labels];
    }
  }
  for (const TrackId id : is_moved.ids()) {
    if (is_moved[id]) profile.tracks[id].run = before[profile.tracks[id].run];
  }
  negate_values(profile, Side::kBefore);
  edit_label_sets(profile, [&](std::vector<Label>& labels) { std::erase(labels, mark); });
}

void show_base_labels(Profile& profile) {
  if (!profile.is_comparison()) return;
  Table<LabelSetId, LabelSetId> marked(profile.label_sets.size(), kNone<LabelSetId>);
  edit_chunks(profile, [&](SampleChunk& chunk) {
    chunk.labels = chunk.labels.map([&](LabelSetId set, size_t row) {
      if (profile.side_of(chunk.runs[row]) == Side::kAfter) return set;
      if (marked[set] == kNone<LabelSetId>) {
        marked[set] = with_base_label(profile, set, Side::kBefore);
      }
      return marked[set];
    });
  });
}

void write_base_labels(Profile& profile) {
  show_base_labels(profile);
  join_sides(profile);
}

}  // namespace profscope
