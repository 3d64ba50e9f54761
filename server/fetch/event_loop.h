// The event loop that all the connections of one thread share.
#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <cstddef>
#include <functional>
#include <memory>

namespace profscope {

class EventLoop {
 public:
  // The loop lives while anything holds it.
  static std::shared_ptr<EventLoop> of_this_thread();

  boost::asio::io_context& io() { return io_; }

  // Returns once a handler has set `is_done`, and otherwise after a tenth of a second.
  void wait_briefly(const bool& is_done);

  // Runs `count` copies of `body` as fibers, until all have returned. `body` must not throw.
  void run_fibers(size_t count, const std::function<void()>& body);

 private:
  struct Fiber;

  boost::asio::io_context io_{1};
  // Without it, a loop with no pending operation would spin.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{
      io_.get_executor()};
  Fiber* running_ = nullptr;
};

}  // namespace profscope
