#include "profile/query/time/typical_sample.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace profscope {
namespace {

constexpr size_t kVoters = 5;

struct Voter {
  const LaidSample* sample = nullptr;
  std::span<const Frame> frames;
  std::vector<Frame> scratch;

  NodeId node_at(size_t depth) const {
    return depth < frames.size() ? frames[frames.size() - 1 - depth].node() : kNone<NodeId>;
  }
};

// From the root down, those that are outvoted drop out.
const LaidSample& elect_sample(std::span<const Voter> voters) {
  std::vector<const Voter*> left;
  for (const Voter& voter : voters) left.push_back(&voter);
  for (size_t depth = 0; left.size() > 1; ++depth) {
    const auto votes = [&](const Voter* voter) {
      return std::count_if(left.begin(), left.end(), [&](const Voter* other) {
        return other->node_at(depth) == voter->node_at(depth);
      });
    };
    const auto has_fewer = [&](const Voter* a, const Voter* b) { return votes(a) < votes(b); };
    const NodeId winner = (*std::max_element(left.begin(), left.end(), has_fewer))->node_at(depth);
    std::erase_if(left, [&](const Voter* voter) { return voter->node_at(depth) != winner; });
    if (winner == kNone<NodeId>) break;
  }
  return *left.front()->sample;
}

}  // namespace

void show_typical_samples(const Selection& selection, PixelRow<LaidSample>& row) {
  const auto starts_later = [](int64_t time, const LaidSample& laid) { return time < laid.start; };
  std::array<Voter, kVoters> voters;
  for (size_t x = 0; x < row.pixels().size(); ++x) {
    const std::span<const LaidSample> samples(row.pixels()[x].first, row.pixels()[x].count);
    if (samples.size() < 3) continue;
    for (size_t index = 0; index < kVoters; ++index) {
      const int64_t time =
          row.time_at(static_cast<double>(x) + (static_cast<double>(index) + 0.5) / kVoters);
      Voter& voter = voters[index];
      voter.sample =
          &*(std::upper_bound(samples.begin() + 1, samples.end(), time, starts_later) - 1);
      voter.frames = selection.frames(voter.sample->stack, voter.scratch);
    }
    row.show(x, elect_sample(voters));
  }
}

}  // namespace profscope
