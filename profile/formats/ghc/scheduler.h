#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/formats/ghc/event_queue.h"
#include "profile/model/builder.h"
#include "profile/model/census_window.h"

namespace profscope {

inline constexpr uint16_t kThreadFinished = 5;

// Turns scheduling and GC events into intervals on the tracks of capabilities and threads.
class Scheduler {
 public:
  // Without GC statistics, which old logs lack, no capability says that it led a collection.
  void expect_gc_stats(bool expected) { has_gc_stats_ = expected; }
  void label_thread(ProfileBuilder& builder, uint32_t id, std::string_view label);
  // An event of the capability with that number, in order of time.
  void apply(ProfileBuilder& builder, uint16_t number, const QueuedEvent& event);
  // Ends whatever is still going on.
  void close(ProfileBuilder& builder, int64_t time);
  void translate(Importer& copy);

  TrackId track_of(ProfileBuilder& builder, uint16_t capability);
  std::optional<uint32_t> running_on(uint16_t capability) const;
  // The thread's label, or "thread 5".
  std::string name_of(const Profile& profile, uint32_t thread) const;

 private:
  static constexpr int32_t kFollower = -2;  // another capability led the collection
  static constexpr int32_t kUnknownGeneration = -1;

  struct Capability {
    TrackId track = kNone<TrackId>;
    int64_t since = 0;  // when what it is doing began
    std::optional<uint32_t> thread;
    bool is_collecting = false;
    // A collection's statistics come after its end, so its interval waits here.
    std::optional<int64_t> ended_gc_start;
    int32_t generation = kFollower;
    bool has_worked = false;
  };
  struct Thread {
    TrackId track = kNone<TrackId>;
    StringId label{};
    LabelSetId labels{};
    uint16_t capability = kNoCapability;  // the last that ran it
    uint16_t blocked_status = 0;          // 0 if it is not blocked
    int64_t blocked_since = 0;
  };

  void end_activity(ProfileBuilder& builder, Capability& capability, int64_t time);
  void end_collection(Capability& capability, int64_t time);
  void add_collection(ProfileBuilder& builder, Capability& capability);
  void stop_thread(uint16_t capability, const QueuedEvent& event);
  void unblock(ProfileBuilder& builder, uint32_t id, Thread& thread, int64_t time);
  StringId fixed_name(ProfileBuilder& builder, std::string_view literal);
  static LabelSetId labels_of(ProfileBuilder& builder, uint32_t id, Thread& thread);
  TrackId thread_track(ProfileBuilder& builder, uint32_t id, Thread& thread);

  std::vector<Capability> capabilities_;
  std::unordered_map<uint32_t, Thread> threads_;
  std::vector<std::pair<const char*, StringId>> fixed_names_;
  bool has_gc_stats_ = true;
  int collecting_count_ = 0;
};

}  // namespace profscope
