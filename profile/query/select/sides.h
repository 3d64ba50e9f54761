// Which instants count, and on which side of a comparison.
#pragma once

#include <cstdint>
#include <optional>

#include "profile/base/result.h"
#include "profile/query/select/selection.h"

namespace profscope {

// A comparison's sides come from -diff_base labels, from two censuses, or from the time range and
// the rest. This hides which: it places each sample, and gives it pprof's sign.
class Sides {
 public:
  struct Placed {
    bool is_base = false;
    int64_t value = 0;
    bool in_range = true;
  };

  // Sets the selection's range, censuses and is_comparison.
  static Result<Sides> create(Selection& selection, const Options& options, bool every_census);

  // Nothing for a sample of a census that is not in use.
  std::optional<Placed> place(const SampleChunk& chunk, uint32_t row) const {
    const int64_t time = chunk.time(row);
    Placed placed{labelled_base_[chunk.labels[row]] != 0, chunk.values[row * width_ + type_index_],
                  range_.contains(time)};
    return is_plain_ ? placed : adjust(placed, time);
  }

 private:
  std::optional<Placed> adjust(Placed placed, int64_t time) const;
  Status choose_censuses(Selection& selection, const Options& options);
  double normalizing_factor(const Profile& profile) const;

  size_t width_ = 0;
  size_t type_index_ = 0;
  Table<LabelSetId, uint8_t> labelled_base_;
  bool has_labelled_base_ = false;
  TimeRange range_;
  bool is_plain_ = true;
  bool against_rest_ = false;
  bool one_census_ = false;
  std::optional<int64_t> census_time_;
  std::optional<int64_t> base_census_time_;
  bool swap_ = false;
  double factor_ = 1;
};

}  // namespace profscope
