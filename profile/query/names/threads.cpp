#include "profile/query/names/threads.h"

#include <fmt/core.h>

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "profile/base/text.h"
#include "profile/query/names/label_keys.h"

namespace profscope {
namespace {

// With no key if the set has none of them.
Label first_label_of(const Profile& profile, LabelSetId set, std::span<const StringId> keys) {
  for (const StringId key : keys) {
    if (const Label* label = profile.label_sets.find(set, key)) return *label;
  }
  return {};
}

std::string thread_name(const Profile& profile, const Thread& thread, const Label& naming) {
  const std::string_view key = profile.text(thread.label.key);
  if (key.empty()) return "no thread";
  if (naming.key != StringId::kEmpty && naming.key != thread.label.key) {
    return fmt::format("{} {}", label_value_text(profile, naming), thread.id);
  }
  if (!parse_int(thread.id)) return thread.id;
  const bool is_thread = key == "tid" || key.starts_with("thread");
  return fmt::format("{} {}", is_thread ? "thread" : key.substr(0, key.rfind("_id")), thread.id);
}

}  // namespace

Result<Threads> Threads::find(const Profile& profile, std::string_view thread_label) {
  const std::vector<StringId> keys = thread_keys(profile, thread_label);
  if (keys.empty() && !thread_label.empty()) {
    return fail("thread_label: no sample has the label {}", quote(thread_label));
  }
  const std::vector<StringId> name_keys =
      thread_label.empty() ? thread_name_keys(profile) : std::vector<StringId>();
  const bool has_runs = !profile.tracks.empty() || profile.is_comparison();

  Threads found;
  Table<ThreadId, Label> namings;
  std::map<std::tuple<StringId, StringId, int64_t, std::string>, ThreadId> known;
  for (const LabelSetId set : profile.label_sets.ids()) {
    const Label label = first_label_of(profile, set, keys);
    const std::string run = has_runs ? run_of(profile, set) : std::string();
    const auto [entry, is_new] = known.try_emplace({label.key, label.text, label.number, run});
    if (is_new) {
      const std::string id = label.key == StringId::kEmpty ? "" : label_value_text(profile, label);
      entry->second = found.threads.add({label, id, "", run});
      namings.add({});
    }
    found.of_labels.add(entry->second);
    // The last name wins: a thread starts with its parent's.
    const Label naming = first_label_of(profile, set, name_keys);
    if (naming.key != StringId::kEmpty) namings[entry->second] = naming;
  }
  for (const ThreadId id : found.threads.ids()) {
    Thread& thread = found.threads[id];
    thread.name = keys.empty() ? "all samples" : thread_name(profile, thread, namings[id]);
  }
  return found;
}

std::string run_of(const Profile& profile, LabelSetId labels) {
  const Label* file = profile.tracks.empty()
                          ? nullptr
                          : profile.label_sets.find(labels, profile.strings.find("file"));
  std::string name = file == nullptr ? "" : label_value_text(profile, *file);
  if (!profile.is_base(labels)) return name;
  return name.empty() ? "before" : name + ", before";
}

std::string with_run(std::string_view name, std::string_view run) {
  return run.empty() ? std::string(name) : fmt::format("{} [{}]", name, run);
}

}  // namespace profscope
