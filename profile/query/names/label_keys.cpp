#include "profile/query/names/label_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "profile/model/event_names.h"
#include "profile/model/units.h"

namespace profscope {
namespace {

constexpr std::string_view kThreadKeys[] = {
    "thread id", "thread_id",   "thread.id",   "tid",         "thread",
    "threadid",  "thread name", "thread_name", "thread.name", "goroutine_id"};
constexpr std::string_view kThreadNameKeys[] = {"thread name", "thread_name", "thread.name",
                                                "comm"};
constexpr std::string_view kSpanKeys[] = {"span id", "span_id", "local root span id", "trace_id"};

std::vector<StringId> keys_in_use(const Profile& profile, std::span<const std::string_view> names) {
  std::vector<StringId> keys;
  for (const std::string_view name : names) {
    const StringId key = profile.strings.find(name);
    if (key == kNone<StringId>) continue;
    for (const LabelSetId set : profile.label_sets.ids()) {
      if (profile.label_sets.find(set, key) == nullptr) continue;
      keys.push_back(key);
      break;
    }
  }
  return keys;
}

}  // namespace

std::unordered_map<StringId, std::string> numeric_label_units(const Profile& profile) {
  std::unordered_map<StringId, std::string> units;
  for (const LabelSetId set : profile.label_sets.ids()) {
    for (const Label& label : profile.label_sets[set]) {
      if (!label.is_number()) continue;
      if (std::string& unit = units[label.key]; unit.empty()) unit = profile.text(label.unit);
    }
  }
  if (const auto& clock = profile.time_label)
    units.try_emplace(clock->key, profile.text(clock->unit));
  for (auto& [key, unit] : units) {
    const std::string_view name = profile.text(key);
    if (unit.empty()) unit = name == "alignment" || name == "request" ? "bytes" : name;
  }
  return units;
}

std::string label_value_text(const Profile& profile, const Label& label) {
  if (!label.is_number()) return std::string(profile.text(label.text));
  const bool is_unsigned =
      label.number < 0 && std::find(std::begin(kSpanKeys), std::end(kSpanKeys),
                                    profile.text(label.key)) != std::end(kSpanKeys);
  return is_unsigned ? fmt::format("{}", static_cast<uint64_t>(label.number))
                     : fmt::format("{}", label.number);
}

LabelTexts::LabelTexts(const Profile& profile)
    : profile_(profile), units_(numeric_label_units(profile)) {
  std::erase_if(units_,
                [](const auto& unit) { return scale_value(1, unit.second, "auto").unit.empty(); });
  for (const Track& track : profile.tracks) {
    if (track.kind != Track::Kind::kThread) continue;
    const std::string_view id = profile.text(track.thread);
    const std::string_view name = profile.text(track.name);
    // Two runs may have given one ID to different threads.
    std::string_view& known = thread_names_.try_emplace(id, name).first->second;
    if (known != name || name.ends_with(fmt::format(" {}", id))) known = "";
  }
}

std::string LabelTexts::of(const Label& label) const {
  std::string text = label_value_text(profile_, label);
  if (!label.is_number()) return text;
  if (const auto unit = units_.find(label.key); unit != units_.end()) {
    return format_value(static_cast<double>(label.number), unit->second);
  }
  const auto name = thread_names_.find(text);
  const bool is_named = name != thread_names_.end() && !name->second.empty();
  return is_named && profile_.text(label.key) == kThreadKey
             ? fmt::format("{} {}", name->second, text)
             : text;
}

std::string LabelTexts::unit(StringId key) const {
  const auto unit = units_.find(key);
  return unit == units_.end() ? "" : unit->second;
}

std::string LabelTexts::of_missing(std::string_view key) { return fmt::format("(no {})", key); }

std::vector<StringId> thread_keys(const Profile& profile, std::string_view thread_label) {
  return thread_label.empty() ? keys_in_use(profile, kThreadKeys)
                              : keys_in_use(profile, {&thread_label, 1});
}

std::vector<StringId> thread_name_keys(const Profile& profile) {
  return keys_in_use(profile, kThreadNameKeys);
}

std::vector<StringId> span_keys(const Profile& profile) { return keys_in_use(profile, kSpanKeys); }

}  // namespace profscope
