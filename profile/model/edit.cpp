#include "profile/model/edit.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "profile/base/text.h"

namespace profscope {
namespace {

// What drop_frames does to a location.
enum class Cut : uint8_t { kNothing, kCallees, kItselfAndCallees };

class FrameDropper {
 public:
  FrameDropper(Profile& profile, const Pattern& drop, const Pattern* keep)
      : cuts_(profile.locations.size()) {
    Table<FunctionId, uint8_t> dropped;
    for (const Function& function : profile.functions) {
      const std::string_view name = name_without_arguments(profile.text(function.name));
      dropped.add(function.name != StringId::kEmpty && drop.matches(name) &&
                  (keep == nullptr || !keep->matches(name)));
    }
    for (const LocationId id : profile.locations.ids()) {
      const std::span<const Line> lines = profile.lines_of(id);
      const auto outermost = std::find_if(lines.rbegin(), lines.rend(),
                                          [&](const Line& line) { return dropped[line.function]; });
      if (outermost == lines.rend()) continue;
      const auto callers = static_cast<uint32_t>(outermost - lines.rbegin());
      cuts_[id] = callers == 0 ? Cut::kItselfAndCallees : Cut::kCallees;
      if (callers == 0) continue;
      profile.locations[id].first_line += profile.locations[id].line_count - callers;
      profile.locations[id].line_count = callers;
    }
  }

  // Matches at the root are spared, or a stack that begins in the runtime would vanish.
  std::span<const LocationId> cut(std::span<const LocationId> stack) const {
    const auto matches = [&](LocationId id) { return cuts_[id] != Cut::kNothing; };
    const auto first_own = std::find_if_not(stack.rbegin(), stack.rend(), matches);
    const auto match = std::find_if(first_own, stack.rend(), matches);
    if (match == stack.rend()) return stack;
    return stack.last((match - stack.rbegin()) + (cuts_[*match] == Cut::kCallees ? 1 : 0));
  }

 private:
  Table<LocationId, Cut> cuts_;
};

Result<std::unique_ptr<Pattern>> compile_whole(std::string_view field,
                                               const std::string& expression,
                                               PatternCompiler compile) {
  if (expression.empty()) return std::unique_ptr<Pattern>();
  auto pattern = compile("^(" + expression + ")$");
  if (!pattern) return fail("the profile's {}: {}", field, pattern.error().message);
  return pattern;
}

Error overflow_of(const SampleType& type) {
  return fail("the values of {} add up to more than 64 bits can hold", quote(type.type));
}

}  // namespace

void edit_chunks(Profile& profile, const std::function<void(SampleChunk&)>& edit) {
  for (auto& chunk : profile.chunks) {
    auto copy = std::make_shared<SampleChunk>(*chunk);
    edit(*copy);
    chunk = std::move(copy);
  }
}

void set_label(Profile& profile, std::string_view key, std::string_view text) {
  const StringId key_id = profile.strings.intern(key);
  const Label added = Label::of_text(key_id, profile.strings.intern(text));
  LabelSetTable sets;
  Table<LabelSetId, LabelSetId> renumbered;
  for (const LabelSetId id : profile.label_sets.ids()) {
    std::vector<Label> labels = {added};
    for (const Label& label : profile.label_sets[id]) {
      if (label.key != key_id) labels.push_back(label);
    }
    renumbered.add(sets.intern(labels));
  }
  profile.label_sets = std::move(sets);
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (LabelSetId& id : chunk.labels) id = renumbered[id];
  });
  for (auto& chunk : profile.events) {
    auto copy = std::make_shared<EventChunk>(*chunk);
    for (Interval& interval : copy->intervals) interval.labels = renumbered[interval.labels];
    chunk = std::move(copy);
  }
}

bool scale_exactly(int64_t& value, double factor) {
  constexpr double kExactIntegers = 0x1p53;
  if (factor == std::trunc(factor) && std::abs(factor) <= kExactIntegers) {
    return !__builtin_mul_overflow(value, static_cast<int64_t>(factor), &value);
  }
  const double scaled = std::round(static_cast<double>(value) * factor);
  if (!(std::abs(scaled) < 0x1p63)) return false;
  value = static_cast<int64_t>(scaled);
  return true;
}

Status scale_values(Profile& profile, std::span<const double> factors) {
  Status status;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (size_t type = 0; type < factors.size(); ++type) {
      for (size_t at = type; at < chunk.values.size(); at += factors.size()) {
        if (!scale_exactly(chunk.values[at], factors[type])) {
          status = overflow_of(profile.sample_types[type]);
        }
      }
    }
  });
  return status;
}

void restore_time_label(Profile& profile) {
  if (!profile.time_label) return;
  const TimeLabel& source = *profile.time_label;
  std::vector<Label> labels;
  edit_chunks(profile, [&](SampleChunk& chunk) {
    for (uint32_t row = 0; row < chunk.times.size(); ++row) {
      LabelSetId& set = chunk.labels[row];
      if (chunk.times[row] == kNoTime || profile.label_sets.find(set, source.key)) continue;
      labels.assign(profile.label_sets[set].begin(), profile.label_sets[set].end());
      labels.push_back(source.at(chunk.times[row]));
      set = profile.label_sets.intern(labels);
    }
  });
}

Status drop_uninteresting_frames(Profile& profile, PatternCompiler compile) {
  if (profile.drop_frames.empty()) return {};
  TRY_ASSIGN(const auto drop, compile_whole("drop_frames", profile.drop_frames, compile));
  TRY_ASSIGN(const auto keep, compile_whole("keep_frames", profile.keep_frames, compile));
  const FrameDropper dropper(profile, *drop, keep.get());
  edit_chunks(profile, [&](SampleChunk& chunk) {
    auto stacks = std::make_shared<Stacks>();
    stacks->items.reserve(chunk.stacks->items.size());
    for (uint32_t row = 0; row < chunk.size(); ++row) stacks->add(dropper.cut(chunk.stack(row)));
    chunk.stacks = std::move(stacks);
  });
  return {};
}

std::string_view name_without_arguments(std::string_view name) {
  consume_prefix(name, ".");  // PowerPC's ABI adds it
  for (size_t at = 0; (at = name.find('(', at)) != std::string_view::npos; ++at) {
    const std::string_view head = name.substr(0, at);
    const std::string_view tail = name.substr(at);
    const bool in_name = tail.starts_with("(anonymous namespace)") ||
                         (head.ends_with("operator") && tail.starts_with("()"));
    if (!in_name) return head;
  }
  return name;
}

Status check_sums(const Profile& profile) {
  const size_t width = profile.sample_types.size();
  for (size_t type = 0; type < width; ++type) {
    uint64_t sum = 0;
    for (const auto& chunk : profile.chunks) {
      for (size_t at = type; at < chunk->values.size(); at += width) {
        const auto bits = static_cast<uint64_t>(chunk->values[at]);
        sum += chunk->values[at] < 0 ? -bits : bits;
        if (sum > INT64_MAX) return overflow_of(profile.sample_types[type]);
      }
    }
  }
  return {};
}

}  // namespace profscope
