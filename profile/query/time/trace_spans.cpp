#include "profile/query/time/trace_spans.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "profile/query/names/label_keys.h"
#include "profile/query/options/durations.h"

namespace profscope {

std::vector<StringId> span_levels(const Profile& profile) {
  const std::vector<StringId> keys = span_keys(profile);  // innermost first
  return keys.size() < 2 ? keys : std::vector{keys.back(), keys.front()};
}

const Label* span_label(const Profile& profile, LabelSetId labels, StringId key) {
  const Label* label = profile.label_sets.find(labels, key);
  if (label == nullptr) return nullptr;
  return (label->is_number() ? label->number == 0 : profile.text(label->text) == "0") ? nullptr
                                                                                      : label;
}

std::string_view endpoint_of(const Profile& profile, LabelSetId labels) {
  for (const Label& label : profile.label_sets[labels]) {
    const std::string_view key = profile.text(label.key);
    if (key == "trace endpoint" || key == "span_name" || key == "endpoint") {
      return profile.text(label.text);
    }
  }
  return {};
}

std::vector<TraceSpan> list_trace_spans(const Lanes& lanes) {
  const Profile& profile = lanes.selection.profile;
  const std::vector<StringId> levels = span_levels(profile);
  if (levels.empty()) return {};
  const auto add = [](TraceSpan& span, int64_t value, int64_t start, int64_t end) {
    add_saturating(span.value, value);
    span.start = std::min(span.start, start);
    span.end = std::max(span.end, end);
  };
  Table<LabelSetId, TraceSpan> by_labels(profile.label_sets.size());
  for (const Lane& lane : lanes.lanes) {
    for (const LaidSample& laid : lane.samples) {
      add(by_labels[laid.labels], laid.magnitude, laid.start, laid.end);
    }
  }

  std::vector<TraceSpan> spans;
  std::map<std::pair<StringId, int64_t>, size_t> known;
  for (const LabelSetId set : by_labels.ids()) {
    const TraceSpan& part = by_labels[set];
    const Label* label = span_label(profile, set, levels.front());
    if (part.value == 0 || label == nullptr) continue;
    const auto [entry, is_new] = known.try_emplace({label->text, label->number}, spans.size());
    if (is_new) spans.emplace_back().label = label;
    TraceSpan& span = spans[entry->second];
    if (span.endpoint.empty()) span.endpoint = endpoint_of(profile, set);
    add(span, part.value, part.start, part.end);
  }
  std::stable_sort(spans.begin(), spans.end(),
                   [](const TraceSpan& a, const TraceSpan& b) { return a.value > b.value; });
  return spans;
}

}  // namespace profscope
