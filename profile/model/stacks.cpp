#include "profile/model/stacks.h"

#include <utility>

namespace profscope {

StackId StackTable::add(std::span<const LocationId> stack) {
  if (size_ % kBlockSize == 0) {
    blocks_.emplace_back();
    if (blocks_.size() > 1) {
      // The full block gets a copy of its exact size, and the new one grows in the old buffer.
      std::vector<LocationId>& full = blocks_[blocks_.size() - 2].edit().locations;
      std::vector<LocationId>& fresh = blocks_.back().edit().locations;
      fresh = std::exchange(full, std::vector(full));
      fresh.clear();
      blocks_.back().edit().starts.reserve(kBlockSize + 1);
    }
  }
  Block& block = blocks_.back().edit();
  block.locations.insert(block.locations.end(), stack.begin(), stack.end());
  block.starts.push_back(block.locations.size());
  return id_at<StackId>(size_++);
}

size_t StackTable::bytes() const {
  size_t sum = size_ * sizeof(size_t);
  for (const auto& block : blocks_) sum += block->locations.size() * sizeof(LocationId);
  return sum;
}

}  // namespace profscope
