// Sorts paths by where they go next, many frames at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/table.h"
#include "profile/query/flame/paths.h"

namespace profscope {

struct PathSums {
  BySide<int64_t> values;
  BySide<int64_t> widths;
  uint32_t count = 0;

  void add(const Path& path) {
    values[path.side()] += path.value;
    widths[path.side()] += static_cast<int64_t>(path.width);
    ++count;
  }
  void add(const PathSums& other);
};

// The paths that leave the spine at one place for one node.
struct Fork {
  uint32_t level = 0;  // how many of the spine's frames they share
  Frame frame;         // inlined if it is in all of them; Paths::end if they have no more
  PathSums sums{};
  Path* destination = nullptr;  // set it to have them moved there
};

// Most stacks below a frame go on alike for a while. So the sorter guesses that common way, the
// spine, and reads each path until it leaves it. A path is then sorted once for each turn that it
// takes, and not once for each frame. A bad guess only costs time.
class PathSorter {
 public:
  PathSorter(NodeId end, Executor& executor);

  // Reads each path up to and including the frame of its fork. The forks come by level.
  std::span<Fork* const> find_forks(std::span<Path> paths, size_t longest_spine);
  // A frame of it is inlined if it is in all the paths that have it.
  std::span<const Frame> spine() const { return std::span(spine_).first(spine_.size() - 1); }
  // Moves the same paths to their forks' destinations.
  void move(std::span<const Path> paths);

 private:
  enum class ForkId : uint32_t {};
  // Where one path leaves the spine.
  struct Turn {
    uint32_t level;
    Frame frame;
    ForkId fork;
  };
  struct LinkedFork {
    Fork fork;
    ForkId same_node;  // at another level
  };

  void elect_spine(std::span<const Path> paths, size_t longest);
  void follow_spine(std::span<Path> paths);
  ForkId fork_at(uint32_t level, Frame frame);

  NodeId end_;
  Executor& executor_;
  std::vector<Frame> spine_;  // ends with a frame that no path has
  std::vector<const Frame*> voters_;
  std::vector<LinkedFork> forks_;
  std::vector<Fork*> by_level_;
  Table<NodeId, ForkId> newest_fork_;
  std::vector<Turn> turns_;  // one for each path
};

}  // namespace profscope
