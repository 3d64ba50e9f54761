#include "server/fetch/concurrency.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "profile/query/options/query.h"
#include "server/fetch/event_loop.h"

namespace profscope {

void run_concurrently(size_t count, size_t at_once, const std::function<void(size_t)>& task) {
  if (count == 0) return;
  if (count == 1) return task(0);

  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto keeping_failure = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      next = count;
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  };
  const auto take_tasks = [&] {
    for (size_t index = next++; index < count; index = next++) task(index);
  };
  const auto run_share = [&](size_t fibers) {
    keeping_failure([&] {
      EventLoop::of_this_thread()->run_fibers(fibers, [&] { keeping_failure(take_tasks); });
    });
  };

  // A thread looks up one host name at a time, and does its own handshakes and decompression.
  constexpr size_t kFibersPerThread = 32;
  std::vector<std::jthread> threads;
  size_t fibers = std::min(count, at_once);
  for (; fibers > kFibersPerThread; fibers -= kFibersPerThread) {
    threads.emplace_back(run_share, kFibersPerThread);
  }
  run_share(fibers);
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

Status rest(std::chrono::milliseconds time, const LoadObserver& observer) {
  const auto end = std::chrono::steady_clock::now() + time;
  const std::shared_ptr<EventLoop> loop = EventLoop::of_this_thread();
  while (std::chrono::steady_clock::now() < end) {
    if (observer.cancelled()) return cancelled_error();
    loop->wait_briefly(false);
  }
  return {};
}

}  // namespace profscope
