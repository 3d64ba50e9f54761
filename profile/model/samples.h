// Samples, stored column by column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "profile/base/column.h"
#include "profile/model/labels.h"
#include "profile/model/stacks.h"

namespace profscope {

enum class RunId : uint32_t { kFirst = 0 };

// Times are nanoseconds from the profile's start.
inline constexpr int64_t kNoTime = INT64_MIN;

// All that a sample has but its values.
struct SampleKey {
  StackId stack{};
  LabelSetId labels = LabelSetId::kEmpty;
  int64_t time = kNoTime;
  RunId run = RunId::kFirst;
  bool operator==(const SampleKey&) const = default;
};

// Consecutive samples: what versions of a profile share, and the unit of parallel work. Each column
// knows its bounds, so a time range can skip or take most chunks whole.
struct SampleChunk {
  Column<StackId> stacks;
  Column<LabelSetId> labels;
  Column<int64_t> times;
  Column<RunId> runs;
  std::vector<Column<int64_t>> values;  // one for each sample type

  uint32_t size() const { return static_cast<uint32_t>(stacks.size()); }
  bool has_times() const { return times.max() != kNoTime; }
  SampleKey key(size_t row) const { return {stacks[row], labels[row], times[row], runs[row]}; }
  void read_values(size_t row, std::vector<int64_t>& out) const;
  size_t bytes() const;
};

// A chunk in the making.
class SampleRows {
 public:
  // Sample types past the end of `values` get 0.
  void add(const SampleKey& key, std::span<const int64_t> values);
  size_t size() const { return stacks_.size(); }
  // Packs the rows, and starts anew.
  SampleChunk take(size_t type_count);

 private:
  std::vector<StackId> stacks_;
  std::vector<LabelSetId> labels_;
  std::vector<int64_t> times_;
  std::vector<RunId> runs_;
  std::vector<std::vector<int64_t>> values_;  // by sample type
};

}  // namespace profscope
