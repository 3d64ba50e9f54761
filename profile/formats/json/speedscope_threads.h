// The "profiles" of a speedscope file, kept in few bytes until its end: the frames and the units
// that give samples and events their meaning may come after them.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/formats/json/stream.h"
#include "profile/model/builder.h"

namespace profscope {

struct SpeedscopeUnit {
  std::string_view name;
  std::string_view type;
  std::string_view unit;
  int64_t scale = 1;

  bool is_time() const { return type == "time"; }
};

// The items of a list, of which some may not have been understood.
template <class Item>
class SpeedscopeRecords {
 public:
  void add(const Result<Item>& item) {
    if (!item && first_problem_) first_problem_ = item.error();
    items_.push_back(item ? *item : Item());
    is_bad_.push_back(!item);
  }

  size_t size() const { return items_.size(); }
  // Every bad item gives the problem of the first, since no later one is reported.
  Result<Item> operator[](size_t index) const {
    if (is_bad_[index]) return first_problem_.error();
    return items_[index];
  }

 private:
  std::deque<Item> items_;
  std::vector<bool> is_bad_;
  Status first_problem_;
};

struct SpeedscopeEvent {
  json::Number time;
  uint32_t frame = 0;
  bool opens = false;
};

struct SpeedscopeThread {
  std::string name;
  SpeedscopeUnit unit;
  bool is_evented = false;
  bool has_fractions = false;
  json::Number start;
  json::Number end;
  SpeedscopeRecords<StackId> stacks;
  SpeedscopeRecords<json::Number> weights;
  SpeedscopeRecords<SpeedscopeEvent> events;
};

class SpeedscopeThreads {
 public:
  // They fill `threads`.
  std::vector<json::Route> routes(const Limits& limits);

  // From the root. Each "location" is an index into the file's frames, perhaps past their end.
  std::span<const LocationId> stack(StackId id) { return stacks_.profile().stacks[id]; }
  size_t stack_count() { return stacks_.profile().stacks.size(); }

  std::deque<SpeedscopeThread> threads;

 private:
  void add_stack_frame(const json::Value& index, const Limits& limits);
  Result<StackId> end_stack(const json::Value& frames);
  json::Number read_amount(const json::Value& amount);
  SpeedscopeEvent read_event(const json::Value& event);
  void end_thread(const json::Value& profile);

  ProfileBuilder stacks_;  // only to intern them
  SpeedscopeThread thread_;
  std::vector<LocationId> stack_;
  Status stack_problem_;
};

}  // namespace profscope
