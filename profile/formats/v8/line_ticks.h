#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

// V8 counts a node's samples by line, but does not say which sample was on which. This deals the
// samples out to the lines in proportion, so that any stretch of time has about the same shares.
class LineTicks {
 public:
  void add(LocationId line, int64_t ticks) {
    if (ticks <= 0) return;
    turns_.emplace(0.5 / static_cast<double>(ticks), lines_.size());
    lines_.push_back({line, ticks});
    total_ += static_cast<double>(ticks);
  }
  double total() const { return total_; }

  // The line of the next sample. After total() samples, each line has had exactly its ticks.
  LocationId deal() {
    const size_t index = turns_.top().second;
    Share& share = lines_[index];
    turns_.pop();
    turns_.emplace((static_cast<double>(++share.dealt) + 0.5) / static_cast<double>(share.ticks),
                   index);
    return share.line;
  }

  // Deals `samples` at once, and calls `visit(line, count)` for each line that gets any.
  template <class Visit>
  void deal_all(int64_t samples, Visit visit) const {
    double ticks = 0;
    int64_t dealt = 0;
    for (const Share& share : lines_) {
      ticks += static_cast<double>(share.ticks);
      const int64_t fair = std::llround(ticks / total_ * static_cast<double>(samples));
      const int64_t due = &share == &lines_.back() ? samples : std::min(fair, samples);
      if (due > dealt) visit(share.line, due - dealt);
      dealt = due;
    }
  }

 private:
  struct Share {
    LocationId line{};
    int64_t ticks = 0;
    int64_t dealt = 0;
  };
  using Turn = std::pair<double, size_t>;  // when a line is next due, and its index

  std::vector<Share> lines_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  double total_ = 0;
};

}  // namespace profscope
