#include "profile/formats/pprof/stack_interner.h"

#include <algorithm>

#include "profile/formats/pprof/small_ids.h"

namespace profscope {

void PackedStacks::clear() {
  bytes.clear();
  stacks.clear();
}

void PackedStacks::add_ids(Fields& field) {
  if (field.is_number()) {
    char varint[protozero::max_varint_length];
    bytes.append(varint, protozero::add_varint_to_buffer(varint, field.number()));
    return;
  }
  const std::string_view packed = field.bytes();
  // Or its last ID would run on into the next field's first.
  if (!packed.empty() && (packed.back() & 0x80) != 0) throw protozero::end_of_buffer_exception();
  bytes += packed;
}

void PackedStacks::close_stack(uint64_t offset) {
  stacks.push_back({{}, bytes.size(), offset});
  stacks.back().fingerprint = fingerprint_of(ids_of(stacks.size() - 1));
}

std::string_view PackedStacks::ids_of(size_t row) const {
  const size_t start = row == 0 ? 0 : stacks[row - 1].end;
  return {bytes.data() + start, stacks[row].end - start};
}

Result<Column<StackId>> StackInterner::intern(PackedStacks& batch) {
  constexpr size_t kAhead = 16;
  batch.bytes.append(kSmallIdsOverread, '\0');
  ids_.clear();
  try {
    for (size_t row = 0; row < batch.stacks.size(); ++row) {
      if (row + kAhead < batch.stacks.size()) {
        index_.prefetch(batch.stacks[row + kAhead].fingerprint.low);
      }
      const Fingerprint fingerprint = batch.stacks[row].fingerprint;
      ids_.push_back(index_.find_or_add(
          fingerprint.low, [&](StackId id) { return high_bits_[id] == fingerprint.high; },
          [&] {
            high_bits_.add(fingerprint.high);
            return add(batch.ids_of(row));
          }));
    }
  } catch (const protozero::exception& problem) {
    return corrupt_at(batch.stacks[ids_.size()].offset, describe(problem));
  } catch (const std::runtime_error& problem) {
    return corrupt_at(batch.stacks[ids_.size()].offset, problem.what());
  }
  return Column<StackId>(ids_);
}

StackId StackInterner::add(std::string_view packed) {
  const auto ends_an_id = [](char byte) { return (byte & 0x80) == 0; };
  if (std::ssize(packed) > limits_.max_stack_depth &&
      std::ranges::count_if(packed, ends_an_id) > limits_.max_stack_depth) {
    malformed("{}", over_limit("a stack", "max_stack_depth", limits_.max_stack_depth).message);
  }
  // Each ID takes at least a byte.
  items_.resize(std::max(items_.size(), packed.size() + kSmallIdsOverwrite));
  LocationId* end = small_id_decoders().front()(packed, items_.data(), raw_.highest_item);
  if (end == nullptr) {
    end = items_.data();
    for (const char *at = packed.data(), *last = at + packed.size(); at < last;) {
      const uint64_t id = protozero::decode_varint(&at, last);
      uint64_t item = id - 1;
      if (item >= RawStacks::kFirstLargeId) {
        item = RawStacks::kFirstLargeId + raw_.large_ids.size();
        raw_.large_ids.push_back(id);
      }
      raw_.highest_item = std::max(raw_.highest_item, static_cast<uint32_t>(item));
      *end++ = id_at<LocationId>(item);
    }
  }
  return raw_.table.add({items_.data(), end});
}

}  // namespace profscope
