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

Table<RunId, Table<LabelSetId, uint8_t>> label_sets_of_runs(const Profile& profile) {
  const bool is_one_run = profile.runs.size() == 1;
  Table<RunId, Table<LabelSetId, uint8_t>> used(
      profile.runs.size(), Table<LabelSetId, uint8_t>(profile.label_sets.size(), is_one_run));
  if (is_one_run) return used;
  for (const auto& chunk : profile.chunks) {
    for (uint32_t row = 0; row < chunk->size(); ++row)
      used[chunk->runs[row]][chunk->labels[row]] = 1;
  }
  for (const auto& chunk : profile.events) {
    for (const Interval& row : chunk->intervals)
      used[profile.tracks[row.track].run][row.labels] = 1;
  }
  return used;
}

}  // namespace

Result<Threads> Threads::find(const Profile& profile, std::string_view thread_label) {
  const std::vector<StringId> keys = thread_keys(profile, thread_label);
  if (keys.empty() && !thread_label.empty()) {
    return fail("thread_label: no sample has the label {}", quote(thread_label));
  }
  const std::vector<StringId> name_keys =
      thread_label.empty() ? thread_name_keys(profile) : std::vector<StringId>();

  Threads found;
  Table<ThreadId, Label> namings;
  std::map<std::tuple<StringId, StringId, int64_t, std::string>, ThreadId> known;
  const auto thread_of = [&](LabelSetId set, const std::string& run) {
    const Label label = first_label_of(profile, set, keys);
    const auto [entry, is_new] = known.try_emplace({label.key, label.text, label.number, run});
    if (is_new) {
      const std::string id = label.key == StringId::kEmpty ? "" : label_value_text(profile, label);
      entry->second = found.threads.add({label, id, "", run});
      namings.add({});
    }
    // The last name wins: a thread starts with its parent's.
    const Label naming = first_label_of(profile, set, name_keys);
    if (naming.key != StringId::kEmpty) namings[entry->second] = naming;
    return entry->second;
  };
  const auto used = label_sets_of_runs(profile);
  for (const RunId run : used.ids()) {
    const std::string title = run_title(profile.runs[run]);
    Table<LabelSetId, ThreadId>& threads = found.of_runs[found.of_runs.add({})];
    for (const LabelSetId set : used[run].ids()) {
      threads.add(used[run][set] != 0 ? thread_of(set, title) : kNone<ThreadId>);
    }
  }
  for (const ThreadId id : found.threads.ids()) {
    Thread& thread = found.threads[id];
    thread.name = keys.empty() ? "all samples" : thread_name(profile, thread, namings[id]);
  }
  return found;
}

std::string run_title(const Run& run) {
  if (run.side == Side::kAfter) return run.name;
  return run.name.empty() ? "before" : run.name + ", before";
}

std::string with_run(std::string_view name, std::string_view run) {
  return run.empty() ? std::string(name) : fmt::format("{} [{}]", name, run);
}

}  // namespace profscope
