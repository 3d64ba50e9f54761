#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/copy_on_write.h"
#include "profile/base/table.h"

namespace profscope {

enum class LocationId : uint32_t {};
enum class StackId : uint32_t {};

// The stacks that samples name, each a flat array of locations with the leaf first. They lie in
// blocks that copies of the table share, so a copy that grows duplicates only its last block.
class StackTable {
 public:
  static constexpr size_t kBlockSize = 1024;  // in stacks

  // Always a new row; ProfileBuilder interns. `stack` must not point into this table.
  StackId add(std::span<const LocationId> stack);

  std::span<const LocationId> operator[](StackId id) const {
    const CopyOnWrite<Block>& block = blocks_[index_of(id) / kBlockSize];
    const size_t* const start = &block->starts[index_of(id) % kBlockSize];
    return {block->locations.data() + start[0], start[1] - start[0]};
  }
  size_t size() const { return size_; }
  IdRange<StackId> ids() const { return {size_}; }
  size_t bytes() const;

  // Calls edit(stack, location) on every location, which it may change.
  template <class Edit>
  void edit_locations(Edit edit) {
    for (const StackId id : ids()) {
      Block& block = blocks_[index_of(id) / kBlockSize].edit();
      const size_t* const start = &block.starts[index_of(id) % kBlockSize];
      for (size_t at = start[0]; at < start[1]; ++at) edit(id, block.locations[at]);
    }
  }

 private:
  struct Block {
    std::vector<LocationId> locations;
    std::vector<size_t> starts = {0};
  };

  std::vector<CopyOnWrite<Block>> blocks_;
  size_t size_ = 0;
};

}  // namespace profscope
