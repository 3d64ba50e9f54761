#include "profile/formats/ghc/event_queue.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <vector>

namespace profscope {

void EventQueue::push(uint16_t capability, const QueuedEvent& event) {
  Stream& stream = streams_[capability];
  stream.events.push_back(event);
  stream.latest = std::max(stream.latest, event.time);
}

int64_t EventQueue::settled_time() const {
  int64_t time = INT64_MAX;
  for (const auto& [capability, stream] : streams_) {
    if (capability != kNoCapability) time = std::min(time, stream.latest);
  }
  return time;
}

size_t EventQueue::size() const {
  size_t count = 0;
  for (const auto& [capability, stream] : streams_) count += stream.events.size();
  return count;
}

void EventQueue::drain(int64_t time, const Handler& handle) {
  using Head = std::tuple<int64_t, uint16_t, std::deque<QueuedEvent>*>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto enlist = [&](uint16_t capability, std::deque<QueuedEvent>& events) {
    if (!events.empty() && events.front().time <= time) {
      heads.emplace(events.front().time, capability, &events);
    }
  };
  for (auto& [capability, stream] : streams_) enlist(capability, stream.events);
  while (!heads.empty()) {
    const auto [first, capability, events] = heads.top();
    heads.pop();
    const int64_t until = heads.empty() ? time : std::get<0>(heads.top());
    for (; !events->empty() && events->front().time <= until; events->pop_front()) {
      handle(capability, events->front());
    }
    enlist(capability, *events);
  }
}

void EventQueue::translate(Importer& copy) {
  for (auto& [capability, stream] : streams_) {
    for (QueuedEvent& event : stream.events) {
      if (event.tag == EventTag::kUserMessage || event.tag == EventTag::kUserMarker) {
        event.subject = index_of(copy.string(id_at<StringId>(event.subject)));
      }
    }
  }
}

}  // namespace profscope
