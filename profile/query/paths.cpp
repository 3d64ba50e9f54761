#include "profile/query/paths.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "profile/base/hash.h"

namespace profscope {

Paths::Paths(const Selection& selection, Executor& executor, Direction direction,
             const NodeMarks* start)
    : storage_(selection.parts.size()) {
  std::vector<size_t> first_paths{0};
  for (const SelectedPart& part : selection.parts) {
    first_paths.push_back(first_paths.back() + part.samples.size());
  }
  paths_.resize(first_paths.back());
  struct alignas(64) Scratch {
    std::vector<Frame> sample;
    std::vector<Frame> part;
  };
  std::vector<Scratch> scratches(executor.workers());
  executor.for_each(storage_.size(), [&](size_t index, size_t worker) {
    Scratch& scratch = scratches[worker];
    scratch.part.clear();
    const std::span<const SelectedSample> samples = selection.parts[index].samples;
    const std::span<Path> paths = std::span(paths_).subspan(first_paths[index], samples.size());
    for (size_t i = 0; i < samples.size(); ++i) {
      const SelectedSample& sample = samples[i];
      const auto count = static_cast<ptrdiff_t>(selection.frames(sample, scratch.sample).size());
      auto first = scratch.sample.begin();
      const auto end = first + count;
      if (direction == Direction::kFromRoot) std::reverse(first, end);
      if (start != nullptr) {
        first = std::find_if(first, end, [&](Frame frame) { return (*start)[frame.node()]; });
        if (first == end) continue;
      }
      scratch.part.insert(scratch.part.end(), first, end);
      paths[i] = {nullptr, static_cast<uint32_t>(end - first), sample.is_base != 0, sample.value,
                  std::abs(sample.value)};
    }
    const Frame* next = (storage_[index] = scratch.part).data();
    for (Path& path : paths) path.first = std::exchange(next, next + path.length);
  });
  std::erase_if(paths_, [](const Path& path) { return path.value == 0; });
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
