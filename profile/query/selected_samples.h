// The samples of one chunk that a query counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

struct SelectedSample {
  const LocationId* leaf;
  uint32_t depth;
  uint32_t row : 31;     // in its chunk
  uint32_t is_base : 1;  // it is on the "before" side of a comparison
  int64_t value;         // may be 0; negated on the "before" side, as in pprof

  // Leaf first. It may hold hidden locations, which have no frames.
  std::span<const LocationId> stack() const { return {leaf, depth}; }
};

// Most filters only choose among samples. So a sample takes four bytes here, and is read from the
// chunk again, until one comes whose stack or value was changed.
class SelectedSamples {
 public:
  struct Iterator {
    const SelectedSamples* samples;
    size_t index;
    [[gnu::always_inline]] SelectedSample operator*() const { return (*samples)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  SelectedSamples() = default;
  SelectedSamples(const SampleChunk& chunk, size_t type_index, size_t type_count)
      : stacks_(chunk.stacks.get()),
        values_(chunk.values.data()),
        type_index_(type_index),
        type_count_(type_count) {}

  void reserve(size_t count) { unchanged_.reserve(count); }

  void add(const SelectedSample& sample) {
    const Row row{sample.row, sample.is_base};
    const SelectedSample stored = read(row);
    if (changed_.empty() && sample.leaf == stored.leaf && sample.depth == stored.depth &&
        sample.value == stored.value) {
      unchanged_.push_back(row);
    } else {
      changed_.push_back(sample);
    }
  }

  template <class Predicate>
  void erase_if(Predicate drops) {
    std::erase_if(unchanged_, [&](Row row) { return drops(read(row)); });
    std::erase_if(changed_, drops);
  }

  [[gnu::always_inline]] SelectedSample operator[](size_t index) const {
    return index < unchanged_.size() ? read(unchanged_[index])
                                     : changed_[index - unchanged_.size()];
  }
  size_t size() const { return unchanged_.size() + changed_.size(); }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  struct Row {
    uint32_t index : 31;
    uint32_t is_base : 1;
  };

  [[gnu::always_inline]] SelectedSample read(Row row) const {
    const std::span<const LocationId> stack = (*stacks_)[row.index];
    return {stack.data(), static_cast<uint32_t>(stack.size()), row.index, row.is_base,
            values_[row.index * type_count_ + type_index_]};
  }

  const Stacks* stacks_ = nullptr;
  const int64_t* values_ = nullptr;
  size_t type_index_ = 0;
  size_t type_count_ = 0;
  std::vector<Row> unchanged_;
  std::vector<SelectedSample> changed_;  // and all those after the first
};

}  // namespace profscope
