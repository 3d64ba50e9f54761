#include "profile/query/names/label_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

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

std::vector<StringId> thread_keys(const Profile& profile, std::string_view thread_label) {
  return thread_label.empty() ? keys_in_use(profile, kThreadKeys)
                              : keys_in_use(profile, {&thread_label, 1});
}

std::vector<StringId> thread_name_keys(const Profile& profile) {
  return keys_in_use(profile, kThreadNameKeys);
}

std::vector<StringId> span_keys(const Profile& profile) { return keys_in_use(profile, kSpanKeys); }

}  // namespace profscope
