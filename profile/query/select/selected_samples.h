// The samples of one chunk that a query counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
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

// Most filters only choose among samples, so samples are read from the chunk again where they can
// be. They take no room until one is left out, four bytes until one is changed, and then all 24.
class SelectedSamples {
 public:
  struct Iterator {
    const SelectedSamples* samples;
    size_t index;
    [[gnu::always_inline]] SelectedSample operator*() const { return (*samples)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  struct Columns {
    const Stacks* stacks = nullptr;
    const int64_t* values = nullptr;
    size_t type_index = 0;
    size_t type_count = 0;
  };

  SelectedSamples() = default;
  explicit SelectedSamples(const Columns& columns) : columns_(columns) {}

  // In the order of their rows.
  void add(const SelectedSample& sample) {
    const Row row{sample.row, sample.is_base};
    const SelectedSample stored = read(row);
    if (!changed_.empty() || sample.leaf != stored.leaf || sample.depth != stored.depth ||
        sample.value != stored.value) {
      changed_.push_back(sample);
    } else if (row.index == leading_count_ && row.is_base == 0) {
      ++leading_count_;
    } else {
      chosen_.push_back(row);
    }
  }

  template <class Predicate>
  void keep_if(Predicate stays) {
    const SelectedSamples all = std::move(*this);
    *this = SelectedSamples(all.columns_);
    for (const SelectedSample& sample : all) {
      if (stays(sample)) add(sample);
    }
  }

  [[gnu::always_inline]] SelectedSample operator[](size_t index) const {
    if (index < leading_count_) return read({static_cast<uint32_t>(index) & INT32_MAX, 0});
    index -= leading_count_;
    return index < chosen_.size() ? read(chosen_[index]) : changed_[index - chosen_.size()];
  }
  size_t size() const { return leading_count_ + chosen_.size() + changed_.size(); }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  struct Row {
    uint32_t index : 31;
    uint32_t is_base : 1;
  };

  [[gnu::always_inline]] SelectedSample read(Row row) const {
    const std::span<const LocationId> stack = (*columns_.stacks)[row.index];
    return {stack.data(), static_cast<uint32_t>(stack.size()), row.index, row.is_base,
            columns_.values[row.index * columns_.type_count + columns_.type_index]};
  }

  Columns columns_;
  // One after the other.
  size_t leading_count_ = 0;
  std::vector<Row> chosen_;
  std::vector<SelectedSample> changed_;
};

}  // namespace profscope
