#include "server/fetch/event_loop.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <chrono>
#include <list>
#include <utility>

namespace profscope {
namespace {

using LoopClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kBriefWait{100};
constexpr size_t kFiberStackSize = 512 << 10;

}  // namespace

struct EventLoop::Fiber {
  bool is_due() const { return (is_done != nullptr && *is_done) || LoopClock::now() >= deadline; }

  boost::context::fiber self{};  // empty once it has returned
  boost::context::fiber scheduler{};
  const bool* is_done = nullptr;
  LoopClock::time_point deadline{};
};

std::shared_ptr<EventLoop> EventLoop::of_this_thread() {
  thread_local std::weak_ptr<EventLoop> current;
  std::shared_ptr<EventLoop> loop = current.lock();
  if (!loop) current = loop = std::make_shared<EventLoop>();
  return loop;
}

void EventLoop::wait_briefly(const bool& is_done) {
  const LoopClock::time_point deadline = LoopClock::now() + kBriefWait;
  if (Fiber* const fiber = running_) {
    fiber->is_done = &is_done;
    fiber->deadline = deadline;
    fiber->scheduler = std::move(fiber->scheduler).resume();
    return;
  }
  while (!is_done && LoopClock::now() < deadline) io_.run_one_until(deadline);
}

void EventLoop::run_fibers(size_t count, const std::function<void()>& body) {
  namespace context = boost::context;
  std::list<Fiber> fibers(count);
  for (Fiber& fiber : fibers) {
    fiber.self = {std::allocator_arg, context::protected_fixedsize_stack(kFiberStackSize),
                  [&](context::fiber&& scheduler) {
                    fiber.scheduler = std::move(scheduler);
                    body();
                    return std::move(fiber.scheduler);
                  }};
  }
  while (true) {
    for (Fiber& fiber : fibers) {
      if (!fiber.is_due()) continue;
      running_ = &fiber;
      fiber.self = std::move(fiber.self).resume();
      running_ = nullptr;
    }
    fibers.remove_if([](const Fiber& fiber) { return !fiber.self; });
    if (fibers.empty()) return;
    io_.run_one_until(std::ranges::min_element(fibers, {}, &Fiber::deadline)->deadline);
    io_.poll();
  }
}

}  // namespace profscope
