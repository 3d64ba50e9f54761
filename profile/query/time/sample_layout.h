// Gives each sample a stretch of its thread's time. A file only says when a sample was taken.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profile/query/names/threads.h"
#include "profile/query/select/selection.h"

namespace profscope {

struct LaidSample {
  int64_t start = 0;
  int64_t end = 0;
  int64_t magnitude = 0;  // of its value
  StackId stack{};
  LabelSetId labels{};
};

// A sample lasts as long as its value says, if that is a time; otherwise as long as the usual gap
// between two samples of a thread. It never runs into its neighbour.
class SampleLayout {
 public:
  SampleLayout(const Selection& selection, const Threads& threads);

  // For each thread its timed samples that have a value, not yet in order or apart.
  Table<ThreadId, std::vector<LaidSample>> gather() const;
  // Puts one thread's samples in order, and shortens those that overlap.
  void arrange(std::vector<LaidSample>& samples) const;

 private:
  void choose_length_type();
  int64_t usual_gap() const;
  int64_t length_of(const SelectedSample& sample) const;

  const Selection& selection_;
  const Threads& threads_;
  std::optional<size_t> length_type_;
  double nanoseconds_per_value_ = 1;
  int64_t usual_gap_;
};

}  // namespace profscope
