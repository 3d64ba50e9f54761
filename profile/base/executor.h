// How the engine runs loops in parallel without knowing about threads.
#pragma once

#include <cstddef>
#include <functional>

namespace profscope {

class Executor {
 public:
  // `worker` is below workers(). No two running tasks of one loop share it, so it can index
  // scratch space.
  using Task = std::function<void(size_t index, size_t worker)>;

  virtual ~Executor() = default;
  virtual size_t workers() const = 0;
  // Runs the task for each index below `count` and returns when all are done. Loops may nest.
  virtual void for_each(size_t count, const Task& task) = 0;
};

// A plain loop.
Executor& serial_executor();

}  // namespace profscope
