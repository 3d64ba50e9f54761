// In profile.proto, equal stacks are equal bytes. So a sample's stack is found by a fingerprint of
// its packed location IDs, and only the first sample with each stack has them decoded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/hash.h"
#include "profile/base/limits.h"
#include "profile/formats/pprof/wire.h"
#include "profile/model/samples.h"

namespace profscope {

// The location IDs of a batch's samples, still as varints.
struct PackedStacks {
  struct Stack {
    Fingerprint fingerprint;
    size_t end;       // in `bytes`
    uint64_t offset;  // of its sample in the input
  };
  std::string bytes;
  std::vector<Stack> stacks;

  void clear();
  // Appends a location_id field, packed or not, to the open stack.
  void add_ids(Fields& field);
  void close_stack(uint64_t offset);
  std::string_view ids_of(size_t row) const;
};

// Stacks that wait for the profile's locations, which may come after the samples.
struct RawStacks {
  // An item is a location's ID less one, which is nearly always its index; or from here up, an
  // index into `large_ids`.
  static constexpr uint32_t kFirstLargeId = uint32_t{1} << 31;
  StackTable table;
  std::vector<uint64_t> large_ids;
  uint32_t highest_item = 0;

  uint64_t file_id(LocationId item) const {
    const uint32_t code = index_of(item);
    return code < kFirstLargeId ? code + 1 : large_ids[code - kFirstLargeId];
  }
};

class StackInterner {
 public:
  explicit StackInterner(const Limits& limits) : limits_(limits) {}

  // Batches must come in the file's order, so that the IDs do not depend on the threads.
  Result<Column<StackId>> intern(PackedStacks& batch);
  RawStacks finish() && { return std::move(raw_); }

 private:
  StackId add(std::string_view packed);

  const Limits& limits_;
  RawStacks raw_;
  // A stack is known by 96 bits of its fingerprint: 32 in the index, and these.
  Table<StackId, uint64_t> high_bits_;
  HashIndex<StackId> index_;
  std::vector<LocationId> items_;
  std::vector<StackId> ids_;
};

}  // namespace profscope
