#include "profile/formats/trace/cpu_profiles.h"

#include <algorithm>
#include <tuple>

namespace profscope {
namespace {

const json::Value& data_of(const json::Value& event) {
  return json::member(json::member(event, "args"), "data");
}

int64_t nanoseconds_in(const json::Value& data, std::string_view key, int64_t fallback) {
  if (json::find(data, key) == nullptr) return fallback;
  return json::rounded(json::number(data, key, 0), 1000);
}

// Null if the list is absent or too short.
const json::Value* item_of(const json::Value& data, std::string_view key, size_t index) {
  if (json::find(data, key) == nullptr) return nullptr;
  const json::Value& items = json::list(data, key);
  return index < items.size() ? &items[index] : nullptr;
}

}  // namespace

TraceCpuProfiles::Recording& TraceCpuProfiles::recording_of(const json::Value& event) {
  return recordings_
      .try_emplace({trace_id(event, "pid"), trace_id(event, "id")},
                   Recording{V8Tree(profile_, "hitCount")})
      .first->second;
}

void TraceCpuProfiles::start(const json::Value& event, int64_t time, TraceThread& thread) {
  Recording& recording = recording_of(event);
  recording.start = nanoseconds_in(data_of(event), "startTime", time);
  recording.thread = &thread;
}

void TraceCpuProfiles::add_chunk(const json::Value& event, int64_t time) {
  read_chunk(recording_of(event), data_of(event), time);
}

void TraceCpuProfiles::add_whole(const json::Value& event, int64_t time, TraceThread& thread) {
  const json::Value& whole = json::member(data_of(event), "cpuProfile");
  const std::pair key(thread.pid, fmt::format("whole {}", recordings_.size()));
  Recording& recording =
      recordings_.try_emplace(key, Recording{V8Tree(profile_, "hitCount"), &thread}).first->second;
  recording.start = nanoseconds_in(whole, "startTime", time);
  read_chunk(recording, whole, time);
}

void TraceCpuProfiles::read_chunk(Recording& recording, const json::Value& data, int64_t time) {
  recording.end = nanoseconds_in(data, "endTime", recording.end);
  const json::Value* const inner = json::find(data, "cpuProfile");
  const json::Value& calls = inner != nullptr ? *inner : data;
  if (json::find(calls, "nodes") != nullptr) {
    json::for_each(calls, "nodes",
                   [&](const json::Value& node, size_t) { recording.tree.add_listed(node); });
  }
  if (json::find(calls, "samples") == nullptr) return;
  std::vector<V8Tick> ticks;
  ticks.reserve(json::list(calls, "samples").size());
  json::for_each(calls, "samples", [&](const json::Value& id, size_t index) {
    const json::Value* const delta = item_of(data, "timeDeltas", index);
    if (delta == nullptr) throw json::BadDocument({"it has no time in \"timeDeltas\""});
    ticks.push_back({json::rounded(json::number(*delta), 1000),
                     recording.tree.node_with_id(id),
                     {v8_position(item_of(data, "lines", index), 1),
                      v8_position(item_of(data, "columns", index), 1)}});
  });
  recording.chunks.emplace(time, std::move(ticks));
}

void TraceCpuProfiles::join_chunks(Recording& recording) {
  size_t count = 0;
  for (const auto& [at, ticks] : recording.chunks) count += ticks.size();
  recording.ticks.reserve(count);
  int64_t time = recording.start;
  for (auto& [at, ticks] : recording.chunks) {
    for (V8Tick tick : std::exchange(ticks, {})) {
      tick.time = time = json::rounded(time + tick.time);
      recording.start = std::min(recording.start, time);
      recording.end = std::max(recording.end, time);
      recording.ticks.push_back(tick);
    }
  }
}

bool TraceCpuProfiles::finish(TraceExtent& extent) {
  std::vector<Recording*> whole;
  for (auto& [key, recording] : recordings_) {
    Recording& own = recording;
    join_chunks(own);
    if (own.ticks.empty()) continue;
    // A full trace buffer loses chunks, and with them the nodes that later samples name.
    const Result<bool> checked = json::attempt([&] {
      if (own.thread == nullptr) throw json::BadDocument({"its \"Profile\" event is missing"});
      for (const V8Tick& tick : own.ticks) own.tree.check_ancestors(tick.node);
      return true;
    });
    checked ? whole.push_back(&own) : leave_out(own, checked.error().message);
  }

  // Several profilers may sample a thread at once, such as DevTools' and the page's own.
  std::ranges::stable_sort(whole, std::greater(),
                           [](const Recording* at) { return at->ticks.size(); });
  std::map<const TraceThread*, std::map<int64_t, int64_t>> taken;  // the end for each start
  for (Recording* recording : whole) {
    std::map<int64_t, int64_t>& stretches = taken[recording->thread];
    const auto later = stretches.lower_bound(recording->end);
    if (later != stretches.begin() && std::prev(later)->second > recording->start) {
      leave_out(*recording, "another one covers its thread at that time");
      continue;
    }
    stretches[recording->start] = recording->end;
    recording->thread->is_sampled = true;
    extent.include(recording->start);
    extent.include(recording->end);
  }
  return !whole.empty();
}

void TraceCpuProfiles::leave_out(Recording& recording, std::string_view reason) {
  profile_.builder.profile().notes.push_back(
      fmt::format("left out a CPU profile of {} samples: {}", recording.ticks.size(), reason));
  recording.ticks = {};
}

void TraceCpuProfiles::add_samples(int64_t origin) {
  profile_.functions.finish();
  for (auto& [key, recording] : recordings_) {
    if (recording.ticks.empty()) continue;
    recording.tree.add_ticks(std::move(recording.ticks), origin, recording.end,
                             profile_.builder.labels(recording.thread->labels));
  }
}

}  // namespace profscope
