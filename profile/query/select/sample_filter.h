// The filters that look at samples and not at their stacks: times, labels and sides.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "profile/query/options/query_cache.h"
#include "profile/query/select/label_filter.h"
#include "profile/query/select/sides.h"

namespace profscope {

class SampleFilter {
 public:
  SampleFilter() = default;
  SampleFilter(const Profile& profile, std::vector<Slice> slices, Shared<LabelFilter> labels);

  bool has_side(Side side) const;
  const LabelFilter& labels() const { return *labels_; }

  // Calls visit(row, side) for the chunk's rows that pass, in order.
  template <class Visit>
  [[gnu::always_inline]] void for_each_row(const SampleChunk& chunk, Visit visit) const {
    if (const Slice* slice = slice_of_all(chunk)) {
      const Side side = slice->side;
      if (!drops_labels_) {
        for (size_t row = 0, size = chunk.size(); row < size; ++row) visit(row, side);
        return;
      }
      Rows rows;
      for (size_t start = 0; start < chunk.size(); start += rows.size()) {
        for (const uint32_t row : passing_rows(chunk, start, slice->recorded, rows))
          visit(row, side);
      }
    } else if (may_have_rows(chunk)) {
      const auto labels = chunk.labels.reader();
      const auto times = chunk.times.reader();
      const auto runs = chunk.runs.reader();
      for (size_t row = 0, size = chunk.size(); row < size; ++row) {
        const Slice* own = slice_of(run_sides_[runs[row]], times[row]);
        if (own != nullptr && labels_->passes(labels[row], own->recorded, times[row])) {
          visit(row, own->side);
        }
      }
    }
  }

 private:
  using Rows = std::array<uint32_t, 1024>;

  // Those of the rows from `start` that fit in `rows`, and whose labels pass.
  std::span<const uint32_t> passing_rows(const SampleChunk& chunk, size_t start, Side recorded,
                                         Rows& rows) const;
  const Slice* slice_of(Side recorded, int64_t time) const {
    for (const Slice& slice : slices_) {
      if (slice.recorded == recorded && slice.times.contains(time)) return &slice;
    }
    return nullptr;
  }
  // Both go by the bounds of the chunk's columns. Null if its rows must be asked one by one.
  const Slice* slice_of_all(const SampleChunk& chunk) const;
  bool may_have_rows(const SampleChunk& chunk) const;

  Table<RunId, Side> run_sides_;
  std::vector<Slice> slices_;
  Shared<LabelFilter> labels_;
  bool drops_labels_ = false;
};

// Adds measure(value) of each sample that passes into the cell that cell_of(stack, labels) names.
// A side that the filter does not have gets no cells.
template <class Cell, class CellOf, class Measure>
BySide<Table<Cell, int64_t>> sum_samples(const Profile& profile, const SampleFilter& filter,
                                         size_t type, size_t cell_count, CellOf cell_of,
                                         Measure measure, const Environment& environment) {
  // Each task has cells of its own, which pay only if it has more rows than that.
  constexpr size_t kFewestRowsPerTask = size_t{1} << 16;
  const size_t tasks =
      std::clamp<size_t>(profile.sample_count() / std::max(cell_count, kFewestRowsPerTask), 1,
                         environment.executor->workers());
  std::vector<BySide<Table<Cell, int64_t>>> sums(tasks);
  environment.executor->for_each(tasks, [&](size_t task, size_t) {
    for (const Side side : kSides) sums[task][side].resize(filter.has_side(side) ? cell_count : 0);
    int64_t* const after = std::to_address(sums[task].after.begin());
    int64_t* const before = std::to_address(sums[task].before.begin());
    for (size_t at = task; at < profile.chunks.size() && !environment.cancelled(); at += tasks) {
      const SampleChunk& chunk = *profile.chunks[at];
      filter.for_each_row(chunk, [=, stacks = chunk.stacks.reader(), labels = chunk.labels.reader(),
                                  values = chunk.values[type].reader()](size_t row, Side side) {
        (side == Side::kAfter ? after : before)[index_of(cell_of(stacks[row], labels[row]))] +=
            measure(values[row]);
      });
    }
  });
  for (size_t task = 1; task < tasks; ++task) {
    for (const Side side : kSides) {
      for (const Cell cell : sums[0][side].ids()) sums[0][side][cell] += sums[task][side][cell];
    }
  }
  return std::move(sums[0]);
}

}  // namespace profscope
