#include "profile/query/paths.h"

#include <algorithm>
#include <cstdlib>

#include "profile/base/hash.h"

namespace profscope {

Paths::Paths(const Selection& selection, Executor& executor, Direction direction,
             const NodeMarks* start)
    : storage_(selection.parts.size()) {
  std::vector<std::vector<Path>> parts(selection.parts.size());
  executor.for_each(parts.size(), [&](size_t index, size_t) {
    std::vector<Frame>& stored = storage_[index];
    std::vector<Frame> scratch;
    for (const SelectedSample& sample : selection.parts[index].samples) {
      if (sample.value == 0) continue;
      const auto count = static_cast<ptrdiff_t>(selection.frames(sample, scratch).size());
      auto first = scratch.begin();
      const auto end = first + count;
      if (direction == Direction::kFromRoot) std::reverse(first, end);
      if (start != nullptr) {
        first = std::find_if(first, end, [&](Frame frame) { return (*start)[frame.node()]; });
        if (first == end) continue;
      }
      stored.insert(stored.end(), first, end);
      parts[index].push_back({nullptr, static_cast<uint32_t>(end - first), sample.is_base != 0,
                              sample.value, std::abs(sample.value)});
    }
  });
  for (size_t index = 0; index < parts.size(); ++index) {
    const Frame* next = storage_[index].data();
    for (Path& path : parts[index]) {
      path.first = next;
      next += path.length;
    }
    paths_.insert(paths_.end(), parts[index].begin(), parts[index].end());
  }
}

std::vector<uint32_t> Paths::first_equals() const {
  const auto same_node = [](Frame a, Frame b) { return a.node() == b.node(); };
  std::vector<uint32_t> firsts;
  HashIndex<uint32_t> index;
  for (const Path& path : paths_) {
    uint64_t hash = 0;
    for (const Frame frame : path.frames()) hash = hash_fields(hash + 1, frame.node());
    const auto equals = [&](uint32_t id) {
      const std::span<const Frame> other = paths_[id].frames();
      return std::equal(other.begin(), other.end(), path.first, path.first + path.length,
                        same_node);
    };
    firsts.push_back(
        index.find_or_add(hash, equals, [&] { return id_at<uint32_t>(firsts.size()); }));
  }
  return firsts;
}

}  // namespace profscope
