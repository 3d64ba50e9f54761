#include "profile/formats/ghc/scheduler.h"

#include <algorithm>
#include <map>

#include "profile/model/event_names.h"

namespace profscope {
namespace {

// A shorter gap between two runs, or a shorter foreign call, is the scheduler's own work.
constexpr int64_t kShortestWait = 20'000;
constexpr uint16_t kForeignCall = 6;

// Empty if the thread could have gone on: it yielded, or needed a collection or a larger stack.
std::string_view blocking_reason(uint16_t status) {
  switch (status) {
    case 4:
    case 13:
      return "blocked";
    case kForeignCall:
      return "in a foreign call";
    case 7:
    case 20:
      return "blocked on an MVar";
    case 8:
      return "blocked on a black hole";
    case 9:
    case 10:
    case 21:
      return "blocked on I/O";
    case 11:
      return "blocked in threadDelay";
    case 12:
      return "blocked in STM";
    case 16:
    case 18:
      return "blocked in throwTo";
    default:
      return {};
  }
}

}  // namespace

TrackId Scheduler::track_of(ProfileBuilder& builder, uint16_t capability) {
  if (capability == kNoCapability) return kNone<TrackId>;
  while (capabilities_.size() <= capability) {
    const StringId name = builder.string(fmt::format("capability {}", capabilities_.size()));
    capabilities_.emplace_back().track = builder.add_track({name, Track::Kind::kProcessor});
  }
  return capabilities_[capability].track;
}

std::optional<uint32_t> Scheduler::running_on(uint16_t capability) const {
  return capability < capabilities_.size() ? capabilities_[capability].thread : std::nullopt;
}

std::string Scheduler::name_of(const Profile& profile, uint32_t thread) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end() || found->second.label == StringId::kEmpty) {
    return fmt::format("thread {}", thread);
  }
  return std::string(profile.text(found->second.label));
}

// Millions of intervals share a dozen names, and an address is cheaper to compare than a text.
StringId Scheduler::fixed_name(ProfileBuilder& builder, std::string_view literal) {
  for (const auto& [address, id] : fixed_names_) {
    if (address == literal.data()) return id;
  }
  return fixed_names_.emplace_back(literal.data(), builder.string(literal)).second;
}

TrackId Scheduler::thread_track(ProfileBuilder& builder, uint32_t id, Thread& thread) {
  if (thread.track == kNone<TrackId>) {
    thread.track = builder.add_track({builder.string(name_of(builder.profile(), id)),
                                      Track::Kind::kThread, builder.string(std::to_string(id))});
  }
  return thread.track;
}

LabelSetId Scheduler::labels_of(ProfileBuilder& builder, uint32_t id, Thread& thread) {
  if (thread.labels == LabelSetId::kEmpty) {
    const Label label = builder.number_label(kThreadKey, id);
    thread.labels = builder.labels({&label, 1});
  }
  return thread.labels;
}

void Scheduler::label_thread(ProfileBuilder& builder, uint32_t id, std::string_view label) {
  if (label.empty()) return;
  Thread& thread = threads_[id];
  thread.label = builder.string(label);
  const TrackId track = thread_track(builder, id, thread);
  builder.profile().tracks[track].name = thread.label;
}

void Scheduler::apply(ProfileBuilder& builder, uint16_t number, const QueuedEvent& event) {
  if (track_of(builder, number) == kNone<TrackId>) return;
  Capability& capability = capabilities_[number];
  capability.has_worked = true;
  switch (event.tag) {
    case EventTag::kRunThread: {
      end_activity(builder, capability, event.time);
      capability.thread = event.subject;
      Thread& thread = threads_[event.subject];
      thread.capability = number;
      unblock(builder, event.subject, thread, event.time);
      break;
    }
    case EventTag::kStopThread:
      end_activity(builder, capability, event.time);
      stop_thread(number, event);
      break;
    case EventTag::kGcStart:
      end_activity(builder, capability, event.time);
      capability.is_collecting = true;
      capability.generation =
          collecting_count_++ == 0 && !has_gc_stats_ ? kUnknownGeneration : kFollower;
      break;
    case EventTag::kGcEnd:
      end_collection(capability, event.time);
      break;
    case EventTag::kGcStats:
      capability.generation = static_cast<int32_t>(event.subject);
      break;
    default:
      break;
  }
}

void Scheduler::end_collection(Capability& capability, int64_t time) {
  if (!capability.is_collecting) return;
  --collecting_count_;
  capability.is_collecting = false;
  capability.ended_gc_start = capability.since;
  capability.since = std::max(capability.since, time);
}

void Scheduler::add_collection(ProfileBuilder& builder, Capability& capability) {
  if (!capability.ended_gc_start) return;
  LabelSetId labels{};
  if (capability.generation != kFollower) {
    const Label label = capability.generation == kUnknownGeneration
                            ? builder.text_label(kGenerationKey, "unknown")
                            : builder.number_label(kGenerationKey, capability.generation);
    labels = builder.labels({&label, 1});
  }
  builder.add_interval({*capability.ended_gc_start, capability.since, capability.track,
                        fixed_name(builder, "GC"), labels, Interval::Kind::kGc});
  capability.ended_gc_start.reset();
}

void Scheduler::end_activity(ProfileBuilder& builder, Capability& capability, int64_t time) {
  end_collection(capability, time);
  add_collection(builder, capability);
  time = std::max(time, capability.since);
  if (capability.thread) {
    Thread& thread = threads_[*capability.thread];
    const StringId name =
        thread.label != StringId::kEmpty ? thread.label : fixed_name(builder, kUnlabelledRun);
    builder.add_interval({capability.since, time, capability.track, name,
                          labels_of(builder, *capability.thread, thread),
                          Interval::Kind::kRunning});
  } else if (time - capability.since >= kShortestWait) {
    builder.add_interval({capability.since, time, capability.track, fixed_name(builder, "idle"),
                          LabelSetId::kEmpty, Interval::Kind::kIdle});
  }
  capability.thread.reset();
  capability.since = time;
}

void Scheduler::stop_thread(uint16_t capability, const QueuedEvent& event) {
  if (event.status == kThreadFinished) {
    threads_.erase(event.subject);
  } else if (!blocking_reason(event.status).empty()) {
    Thread& thread = threads_[event.subject];
    // Within one tick of a coarse clock, its next run elsewhere may have come first.
    if (thread.capability != capability) return;
    thread.blocked_status = event.status;
    thread.blocked_since = event.time;
  }
}

void Scheduler::unblock(ProfileBuilder& builder, uint32_t id, Thread& thread, int64_t time) {
  if (thread.blocked_status == 0) return;
  if (time - thread.blocked_since >= (thread.blocked_status == kForeignCall ? kShortestWait : 1)) {
    builder.add_interval({thread.blocked_since, time, thread_track(builder, id, thread),
                          fixed_name(builder, blocking_reason(thread.blocked_status)),
                          labels_of(builder, id, thread), Interval::Kind::kBlocked});
  }
  thread.blocked_status = 0;
}

void Scheduler::close(ProfileBuilder& builder, int64_t time) {
  // A log without scheduling or GC events does not say that anything was idle.
  const auto has_worked = [](const Capability& capability) { return capability.has_worked; };
  if (std::none_of(capabilities_.begin(), capabilities_.end(), has_worked)) return;
  for (Capability& capability : capabilities_) end_activity(builder, capability, time);
  for (auto& [id, thread] : std::map(threads_.begin(), threads_.end())) {
    unblock(builder, id, thread, time);
  }
}

void Scheduler::translate(Importer& copy) {
  fixed_names_.clear();
  for (Capability& capability : capabilities_) capability.track = copy.track(capability.track);
  for (auto& [id, thread] : threads_) {
    thread.track = copy.track(thread.track);
    thread.label = copy.string(thread.label);
    thread.labels = copy.labels(thread.labels);
  }
}

}  // namespace profscope
