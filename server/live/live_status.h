// How the source of a -follow or -every profile is doing.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace profscope {

using WallClock = std::chrono::system_clock;

struct LiveStatus {
  enum class State : uint8_t { kWaiting, kLive, kNotAnswering, kEnded };
  State state = State::kWaiting;
  WallClock::time_point since = WallClock::now();  // when that state began
  std::string cause{};
  std::optional<WallClock::time_point> restarted{};  // when the program last began again
};

// Passes on only what is news.
class LiveReporter {
 public:
  using Report = std::function<void(const LiveStatus&)>;
  explicit LiveReporter(Report report) : report_(std::move(report)) {}

  void set(LiveStatus::State state, const std::string& cause = {},
           WallClock::time_point since = WallClock::now()) {
    if (state == status_.state && cause == status_.cause) return;
    if (state != status_.state) status_.since = since;
    status_.state = state;
    status_.cause = cause;
    report_(status_);
  }

  void restarted() {
    status_.restarted = WallClock::now();
    report_(status_);
  }

 private:
  Report report_;
  LiveStatus status_;
};

}  // namespace profscope
