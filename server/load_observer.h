// How a fetch or a load reports on itself, and hears that it is no longer wanted.
#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace profscope {

// The callbacks may be called from any thread.
struct LoadObserver {
  // `fraction` is negative when unknown.
  std::function<void(const std::string& activity, double fraction)> progress =
      [](const std::string&, double) {};
  // What is worth a line on standard error but is not among the profile's notes.
  std::function<void(const std::string& message)> inform = [](const std::string&) {};
  const std::atomic<bool>* cancel = nullptr;

  bool cancelled() const { return cancel != nullptr && cancel->load(std::memory_order_relaxed); }
};

}  // namespace profscope
