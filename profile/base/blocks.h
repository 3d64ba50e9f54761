// Parallel loops over items that are too small to be a task each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "profile/base/executor.h"

namespace profscope {

// Calls visit(index) for each index below `count`.
template <class Visit>
void for_each_in_blocks(Executor& executor, size_t count, size_t block_size, Visit visit) {
  executor.for_each((count + block_size - 1) / block_size, [&](size_t block, size_t) {
    const size_t end = std::min(count, (block + 1) * block_size);
    for (size_t index = block * block_size; index < end; ++index) visit(index);
  });
}

// Calls visit(state, index) for each index below `count`. Each worker that takes part gets a state
// from make(). Those are returned, and there is at least one.
template <class Make, class Visit>
auto for_each_with_state(Executor& executor, size_t count, size_t block_size, Make make,
                         Visit visit) {
  struct alignas(64) Worker {
    std::optional<decltype(make())> state;
  };
  std::vector<Worker> workers(executor.workers());
  executor.for_each(count / block_size + 1, [&](size_t block, size_t worker) {
    auto& state = workers[worker].state;
    if (!state) state.emplace(make());
    const size_t end = std::min(count, (block + 1) * block_size);
    for (size_t index = block * block_size; index < end; ++index) visit(*state, index);
  });
  std::vector<decltype(make())> states;
  for (Worker& worker : workers) {
    if (worker.state) states.push_back(*std::move(worker.state));
  }
  return states;
}

// What reduce(block) returns for each block of the items, in order.
template <class Item, class Reduce>
auto reduce_blocks(Executor& executor, std::span<Item> items, size_t block_size, Reduce reduce) {
  std::vector<decltype(reduce(items))> results((items.size() + block_size - 1) / block_size);
  executor.for_each(results.size(), [&](size_t block, size_t) {
    const std::span<Item> rest = items.subspan(block * block_size);
    results[block] = reduce(rest.first(std::min(block_size, rest.size())));
  });
  return results;
}

}  // namespace profscope
