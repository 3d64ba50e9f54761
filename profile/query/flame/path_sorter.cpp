#include "profile/query/flame/path_sorter.h"

#include <algorithm>

#include "profile/base/blocks.h"

namespace profscope {
namespace {

constexpr size_t kPathsPerVoter = 24;
constexpr size_t kMostVoters = 255;
constexpr size_t kPrefetchDistance = 8;

// The next frame of most of the cursors, if most agree: Boyer and Moore's vote.
Frame majority_frame(std::span<const Frame* const> cursors) {
  Frame leader{};
  size_t lead = 0;
  for (const Frame* cursor : cursors) {
    const Frame frame = *cursor;
    if (lead == 0) leader = frame;
    lead = frame.node() == leader.node() ? lead + 1 : lead - 1;
  }
  return leader;
}

}  // namespace

void PathSums::add(const PathSums& other) {
  values += other.values;
  widths += other.widths;
  count += other.count;
}

PathSorter::PathSorter(NodeId end, Executor& executor)
    : end_(end), executor_(executor), newest_fork_(index_of(end) + 1, kNone<ForkId>) {}

void PathSorter::elect_spine(std::span<const Path> paths, size_t longest) {
  const size_t gap = std::max(kPathsPerVoter, paths.size() / kMostVoters);
  voters_.clear();
  for (size_t i = 0; i < paths.size(); i += gap) voters_.push_back(paths[i].next);
  spine_.clear();
  while (spine_.size() < longest && !voters_.empty()) {
    const Frame winner = majority_frame(voters_);
    if (winner.node() == end_) break;
    spine_.push_back(winner);
    size_t kept = 0;
    for (const Frame* voter : voters_) {
      if (voter->node() == winner.node()) voters_[kept++] = voter + 1;
    }
    voters_.resize(kept);
  }
  spine_.push_back(Frame::of_bits(UINT32_MAX));
}

inline PathSorter::ForkId PathSorter::fork_at(uint32_t level, Frame frame) {
  ForkId& newest = newest_fork_[frame.node()];
  for (ForkId id = newest; id != kNone<ForkId>; id = forks_[index_of(id)].same_node) {
    if (forks_[index_of(id)].fork.level == level) return id;
  }
  forks_.push_back({{level, frame}, newest});
  return newest = id_at<ForkId>(forks_.size() - 1);
}

void PathSorter::follow_spine(std::span<Path> paths) {
  if (turns_.size() < paths.size()) turns_.resize(paths.size());
  // Each block has its own copy of the spine, to note in it which frames were not inlined.
  const auto follow = [&](std::span<Path> block) {
    std::vector<Frame> spine = spine_;
    Turn* const turns = turns_.data() + (block.data() - paths.data());
    for (size_t i = 0; i < block.size(); ++i) {
      if (i + kPrefetchDistance < block.size())
        __builtin_prefetch(block[i + kPrefetchDistance].next);
      const Frame* frame = block[i].next;
      Frame* along = spine.data();
      while (frame->node() == along->node()) along++->meet(*frame++);
      block[i].next = frame + 1;
      turns[i] = {static_cast<uint32_t>(along - spine.data()), *frame, kNone<ForkId>};
    }
    return spine;
  };
  for (const std::vector<Frame>& seen : reduce_blocks(executor_, paths, 8192, follow)) {
    for (size_t level = 0; level < seen.size(); ++level) spine_[level].meet(seen[level]);
  }
}

std::span<Fork* const> PathSorter::find_forks(std::span<Path> paths, size_t longest_spine) {
  elect_spine(paths, longest_spine);
  follow_spine(paths);
  forks_.clear();
  for (size_t i = 0; i < paths.size(); ++i) {
    Turn& turn = turns_[i];
    turn.fork = fork_at(turn.level, turn.frame);
    Fork& fork = forks_[index_of(turn.fork)].fork;
    fork.frame.meet(turn.frame);
    fork.sums.add(paths[i]);
  }

  by_level_.clear();
  for (auto& [fork, same_node] : forks_) {
    newest_fork_[fork.frame.node()] = kNone<ForkId>;
    by_level_.push_back(&fork);
  }
  std::sort(by_level_.begin(), by_level_.end(),
            [](const Fork* a, const Fork* b) { return a->level < b->level; });
  return by_level_;
}

void PathSorter::move(std::span<const Path> paths) {
  LinkedFork* const forks = forks_.data();
  const Turn* turn = turns_.data();
  Path dropped{};
  for (const Path& path : paths) {
    // Without a branch: which forks are drawn is not to be foreseen.
    Path*& destination = forks[index_of(turn++->fork)].fork.destination;
    const bool is_moved = destination != nullptr;
    *(is_moved ? destination : &dropped) = path;
    destination += is_moved ? 1 : 0;
  }
}

}  // namespace profscope
