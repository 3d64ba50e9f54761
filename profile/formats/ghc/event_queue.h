#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include "profile/formats/ghc/eventlog_decoder.h"
#include "profile/model/census_window.h"

namespace profscope {

// An event whose meaning depends on those of other capabilities. It is smaller than most are in
// the file, because a whole log may have to wait for one late block.
struct QueuedEvent {
  int64_t time = 0;
  uint32_t subject = 0;  // a thread, a generation, or the StringId of a message or marker
  uint16_t status = 0;   // why a thread stopped
  EventTag tag{};
};

// Puts the capabilities' blocks in order of time.
class EventQueue {
 public:
  using Handler = std::function<void(uint16_t capability, const QueuedEvent& event)>;

  void push(uint16_t capability, const QueuedEvent& event);
  // Says that the capability exists, though none of its events may have come yet.
  void expect(uint16_t capability) { streams_[capability]; }

  // The time up to which every known capability has reported.
  int64_t settled_time() const;
  size_t size() const;
  // Hands over the events up to `time`. Those of one capability keep their order.
  void drain(int64_t time, const Handler& handle);
  void translate(Importer& copy);

 private:
  struct Stream {
    std::deque<QueuedEvent> events;
    int64_t latest = 0;
  };
  std::map<uint16_t, Stream> streams_;
};

}  // namespace profscope
