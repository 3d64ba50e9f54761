#include "profile/formats/pprof/breakdown.h"

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

struct EventColumns {
  std::vector<int64_t> ticks;
  std::vector<int64_t> values;
  std::vector<int64_t> label_set_ids;
};

EventColumns decode_events(std::string_view message, int64_t sample_value) {
  EventColumns events;
  for (Fields fields(message); fields.next();) {
    if (fields.tag() > proto::Breakdown::kLabelSetIds) {
      fields.skip();
      continue;
    }
    auto& column = fields.tag() == proto::Breakdown::kTicks    ? events.ticks
                   : fields.tag() == proto::Breakdown::kValues ? events.values
                                                               : events.label_set_ids;
    fields.numbers([&](uint64_t bits) { column.push_back(static_cast<int64_t>(bits)); });
  }
  const int64_t count = std::ssize(events.ticks);
  for (const std::vector<int64_t>* column : {&events.values, &events.label_set_ids}) {
    if (!column->empty() && std::ssize(*column) != count) {
      malformed("corrupt profile: a breakdown has {} ticks but {} values or label sets", count,
                column->size());
    }
  }
  if (events.values.empty()) {
    for (int64_t left = count; left > 0; --left) {
      sample_value -= events.values.emplace_back(sample_value / left);
    }
  }
  return events;
}

class BreakdownExpander {
 public:
  BreakdownExpander(Profile& profile, std::span<const std::string_view> label_sets,
                    const StringReferences& strings)
      : profile_(profile), width_(profile.sample_types.size()) {
    const std::string unit = std::exchange(profile.doc_url, "");
    const std::optional<double> ratio = unit_ratio(unit.empty() ? "ns" : unit, "ns");
    if (!ratio) malformed("the breakdowns' tick unit {} is not a unit of time", quote(unit));
    tick_ = static_cast<int64_t>(*ratio);
    for (const std::string_view message : label_sets) add_label_set(message, strings);
  }

  SampleChunk expand(const SampleChunk& chunk, std::span<const RawSamples::Breakdown> breakdowns) {
    SampleRows out;
    for (uint32_t row = 0; row < chunk.size(); ++row) {
      size_t count = 0;
      while (count < breakdowns.size() && breakdowns[count].row == row) ++count;
      for (const auto& [when, values] : events_of(chunk, row, breakdowns.first(count))) {
        out.add({chunk.stacks[row], when.second, when.first}, values);
      }
      breakdowns = breakdowns.subspan(count);
    }
    return out.take(width_);
  }

 private:
  using Events = std::map<std::pair<int64_t, LabelSetId>, std::vector<int64_t>>;

  void add_label_set(std::string_view message, const StringReferences& strings) {
    int64_t id = 0;
    std::vector<RawLabel> labels;
    std::vector<int64_t> numbers;
    for (Fields fields(message); fields.next();) {
      if (fields.tag() == proto::LabelSet::kId) {
        id = static_cast<int64_t>(fields.number());
      } else if (fields.tag() == proto::LabelSet::kLabel) {
        decode_label(fields.bytes(), labels, numbers);
      } else {
        fields.skip();
      }
    }
    strings.resolve(labels, numbers, label_sets_[id]);
  }

  Events events_of(const SampleChunk& chunk, uint32_t row,
                   std::span<const RawSamples::Breakdown> breakdowns) {
    if (breakdowns.size() > width_) {
      malformed("corrupt profile: a sample has more breakdowns than sample types");
    }
    std::vector<int64_t> rest;
    chunk.read_values(row, rest);
    Events events;
    const auto add = [&](int64_t time, LabelSetId labels, size_t type, int64_t value) {
      int64_t& sum = events.try_emplace({time, labels}, width_).first->second[type];
      if (__builtin_add_overflow(sum, value, &sum) ||
          __builtin_sub_overflow(rest[type], value, &rest[type])) {
        malformed("a breakdown's values add up to more than 64 bits can hold");
      }
    };
    for (size_t type = 0; type < breakdowns.size(); ++type) {
      const EventColumns columns = decode_events(breakdowns[type].message, chunk.values[type][row]);
      for (size_t at = 0; at < columns.ticks.size(); ++at) {
        const int64_t set = columns.label_set_ids.empty() ? 0 : columns.label_set_ids[at];
        add(time_of(columns.ticks[at]), combine(chunk.labels[row], set), type, columns.values[at]);
      }
    }
    for (size_t type = 0; type < width_; ++type) {
      if (rest[type] != 0 || events.empty())
        add(chunk.times[row], chunk.labels[row], type, rest[type]);
    }
    return events;
  }

  int64_t time_of(int64_t ticks) const {
    if (ticks < 0 || ticks > INT64_MAX / 4 / tick_) {
      malformed("corrupt profile: a breakdown has an event at tick {}", ticks);
    }
    return ticks * tick_;
  }

  // The event's labels replace those of the sample with the same key.
  LabelSetId combine(LabelSetId sample_labels, int64_t event_set) {
    const auto found = label_sets_.find(event_set);
    if (found == label_sets_.end()) {
      if (event_set == 0) return sample_labels;
      malformed("corrupt profile: a breakdown refers to label set {}, which is not there",
                event_set);
    }
    std::vector<Label> labels = found->second;
    for (const Label& label : profile_.label_sets[sample_labels]) {
      const auto same_key = [&](const Label& other) { return other.key == label.key; };
      if (std::none_of(found->second.begin(), found->second.end(), same_key))
        labels.push_back(label);
    }
    return profile_.label_sets.intern(labels);
  }

  Profile& profile_;
  size_t width_;
  int64_t tick_ = 1;
  std::unordered_map<int64_t, std::vector<Label>> label_sets_;
};

}  // namespace

void expand_breakdowns(Profile& profile, std::span<SampleChunk> chunks,
                       std::span<const std::vector<RawSamples::Breakdown>> breakdowns,
                       std::span<const std::string_view> label_sets,
                       const StringReferences& strings) {
  if (std::all_of(breakdowns.begin(), breakdowns.end(), [](const auto& b) { return b.empty(); })) {
    return;
  }
  BreakdownExpander expander(profile, label_sets, strings);
  for (size_t index = 0; index < chunks.size(); ++index) {
    if (!breakdowns[index].empty())
      chunks[index] = expander.expand(chunks[index], breakdowns[index]);
  }
}

}  // namespace profscope
