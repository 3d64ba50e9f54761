#include "profile/formats/json/speedscope_threads.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/text/lines.h"

namespace profscope {
namespace {

constexpr auto kSpeedscopeUnits = std::to_array<SpeedscopeUnit>({
    {"nanoseconds", "time", "nanoseconds"},
    {"microseconds", "time", "nanoseconds", 1'000},
    {"milliseconds", "time", "nanoseconds", 1'000'000},
    {"seconds", "time", "nanoseconds", 1'000'000'000},
    {"bytes", "space", "bytes"},
    {"none", "weight", "count"},
    {"", "weight", "count"},
});

SpeedscopeUnit speedscope_unit(const json::Value& profile) {
  const std::string_view name = json::text(profile, "unit");
  for (const SpeedscopeUnit& unit : kSpeedscopeUnits) {
    if (unit.name == name) return unit;
  }
  throw json::BadDocument(fail("unknown unit {}", quote(name)));
}

bool is_evented_profile(const json::Value& profile) {
  const std::string_view type = json::text(profile, "type");
  if (type == "evented" || type == "sampled") return type == "evented";
  throw json::BadDocument(fail("the type is {}, not \"sampled\" or \"evented\"", quote(type)));
}

uint32_t speedscope_frame_index(const json::Value& index) {
  // JavaScript takes [3] as the index 3, so speedscope opens such files, and they get written.
  const bool is_wrapped = index.is_array() && index.size() == 1;
  const int64_t number = json::rounded(json::number(is_wrapped ? index.front() : index));
  if (!std::in_range<uint32_t>(number)) {
    throw json::BadDocument(fail("there is no frame {}", number));
  }
  return static_cast<uint32_t>(number);
}

}  // namespace

std::vector<json::Route> SpeedscopeThreads::routes(const Limits& limits) {
  using json::Value;
  return {
      {"profiles/samples/[]", [&](const Value& index) { add_stack_frame(index, limits); }},
      {"profiles/samples", [&](const Value& frames) { thread_.stacks.add(end_stack(frames)); }},
      {"profiles/weights",
       [&](const Value& weight) {
         thread_.weights.add(json::attempt([&] { return read_amount(weight); }));
       }},
      {"profiles/events",
       [&](const Value& event) {
         thread_.events.add(json::attempt([&] { return read_event(event); }));
       }},
      {"profiles", [&](const Value& profile) { end_thread(profile); }},
  };
}

void SpeedscopeThreads::add_stack_frame(const json::Value& index, const Limits& limits) {
  const Result<uint32_t> frame = json::attempt([&] { return speedscope_frame_index(index); });
  if (!frame && stack_problem_) stack_problem_ = frame.error();
  stack_.push_back(id_at<LocationId>(frame ? *frame : 0));
  json::check(check_stack_depth(stack_.size(), limits));
}

Result<StackId> SpeedscopeThreads::end_stack(const json::Value& frames) {
  const StackId stack = stacks_.stack(stack_);
  stack_.clear();
  TRY(std::exchange(stack_problem_, {}));
  if (!json::was_streamed(frames)) return fail("expected a list of frames");
  return stack;
}

json::Number SpeedscopeThreads::read_amount(const json::Value& amount) {
  const json::Number number = json::number(amount);
  thread_.has_fractions |= !number.is_whole();
  return number;
}

SpeedscopeEvent SpeedscopeThreads::read_event(const json::Value& event) {
  const std::string_view type = json::text(event, "type");
  if (type != "O" && type != "C") {
    throw json::BadDocument(fail("unknown type of event {}", quote(type)));
  }
  return {read_amount(json::member(event, "at")),
          speedscope_frame_index(json::member(event, "frame")), type == "O"};
}

void SpeedscopeThreads::end_thread(const json::Value& profile) {
  SpeedscopeThread& thread = threads.emplace_back(std::exchange(thread_, {}));
  thread.name = json::text(profile, "name");
  thread.unit = speedscope_unit(profile);
  thread.is_evented = is_evented_profile(profile);
  thread.start = json::number(profile, "startValue", 0);
  if (thread.is_evented) {
    if (json::require_streamed(profile, "events") > 0 && thread.events[0]) {
      thread.start = std::min(thread.start, thread.events[0]->time);
    }
    thread.end = json::number(profile, "endValue", thread.start);
    return;
  }
  for (const std::string_view key : {"weights", "samples"}) json::require_streamed(profile, key);
  if (thread.stacks.size() != thread.weights.size()) {
    throw json::BadDocument(
        fail("{} samples but {} weights", thread.stacks.size(), thread.weights.size()));
  }
}

}  // namespace profscope
