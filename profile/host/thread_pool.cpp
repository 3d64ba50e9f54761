#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "profile/host/native.h"

namespace profscope {
namespace {

size_t usable_cores() {
#ifdef __linux__
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

// The caller of a loop is its worker 0, and idle threads join it. So a loop finishes even when
// every thread is busy, and loops can nest. An exception ends the loop and goes to its caller.
class ThreadPool final : public Executor {
 public:
  size_t workers() const override { return workers_; }

  void for_each(size_t count, const Task& task) override {
    if (count <= 1 || workers_ == 1) return serial_executor().for_each(count, task);
    std::call_once(started_, [this] { start_threads(); });
    Loop loop{task, count};
    std::unique_lock lock(mutex_);
    open_loops_.push_back(&loop);
    loop_opened_.notify_all();
    take_part(loop, 0, lock);
    helper_left_.wait(lock, [&] { return loop.running == 0; });
    if (loop.failure) std::rethrow_exception(loop.failure);
  }

 private:
  struct Loop {
    const Task& task;
    size_t count;
    std::atomic<size_t> next = 0;
    size_t running = 0;
    std::exception_ptr failure{};
  };

  void start_threads() {
    // Signals go to the program's own threads, whose system calls they are meant to interrupt.
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGWINCH}) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    try {
      for (size_t worker = 1; worker < workers_; ++worker) {
        std::thread([this, worker] { help_forever(worker); }).detach();
      }
    } catch (const std::exception&) {
      // No room for another stack. Loops finish with fewer threads.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  [[noreturn]] void help_forever(size_t worker) {
    std::unique_lock lock(mutex_);
    while (true) {
      loop_opened_.wait(lock, [this] { return !open_loops_.empty(); });
      take_part(*open_loops_.front(), worker, lock);
      helper_left_.notify_all();
    }
  }

  void take_part(Loop& loop, size_t worker, std::unique_lock<std::mutex>& lock) {
    ++loop.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (size_t index = loop.next++; index < loop.count; index = loop.next++) {
        loop.task(index, worker);
      }
    } catch (...) {
      failure = std::current_exception();
      loop.next = loop.count;
    }
    lock.lock();
    if (failure) loop.failure = std::move(failure);
    std::erase(open_loops_, &loop);
    --loop.running;
  }

  const size_t workers_ = usable_cores();
  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable loop_opened_;
  std::condition_variable helper_left_;
  std::vector<Loop*> open_loops_;
};

}  // namespace

Executor& thread_pool() {
  static auto* const pool = new ThreadPool;  // never destroyed: its threads outlive main
  return *pool;
}

}  // namespace profscope
