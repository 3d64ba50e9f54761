#include "profile/query/flame/box_noise.h"

#include <algorithm>
#include <map>
#include <utility>

#include "profile/query/select/node_keys.h"
#include "profile/query/totals/comparison.h"
#include "profile/query/totals/trial_values.h"

namespace profscope {
namespace {

CellId box_cell(size_t box) { return id_at<CellId>(box + 1); }

// Follows a stack down the boxes that were drawn.
class BoxWalker {
 public:
  BoxWalker(const Flame& flame, const FlameRequest& request, Executor& executor)
      : selection_(flame.selection), inverted_(request.inverted) {
    if (!request.pivot.empty() && flame.boxes.size() > 1) {
      // The request's own key may be from another granularity.
      pivot_ =
          mark_key(selection_, executor, node_key(selection_.nodes()[flame.boxes[1].node].label()));
    }
    std::vector<size_t> ancestors;
    for (size_t at = 0; at < flame.boxes.size(); ++at) {
      ancestors.resize(flame.boxes[at].depth);
      if (at > 0) children_[{ancestors.back(), flame.boxes[at].node}] = at;
      ancestors.push_back(at);
    }
  }

  void operator()(StackId stack, std::vector<CellId>& cells) {
    const std::span<const Frame> frames = selection_.frames(stack, scratch_);
    inverted_ ? walk(frames.begin(), frames.end(), cells)
              : walk(frames.rbegin(), frames.rend(), cells);
  }

 private:
  template <class Iterator>
  void walk(Iterator frame, Iterator end, std::vector<CellId>& cells) const {
    if (!pivot_.empty()) {
      frame = std::find_if(frame, end, [&](Frame each) { return pivot_[each.node()] != 0; });
      if (frame == end) return;
    }
    size_t box = 0;
    for (cells.push_back(box_cell(box)); frame != end; ++frame) {
      const auto child = children_.find({box, frame->node()});
      if (child == children_.end()) return;
      box = child->second;
      cells.push_back(box_cell(box));
    }
  }

  const Selection& selection_;
  bool inverted_;
  NodeMarks pivot_;
  std::map<std::pair<size_t, NodeId>, size_t> children_;
  std::vector<Frame> scratch_;
};

}  // namespace

Result<std::vector<uint8_t>> find_noisy_boxes(const Query& query, const FlameRequest& request,
                                              const Flame& flame) {
  const Selection& selection = flame.selection;
  std::vector<uint8_t> noisy;
  if (!query.profile.has_trials()) {
    TRY_ASSIGN(const SamplingNoise noise, SamplingNoise::of(query, selection));
    for (const FlameBox& box : flame.boxes) {
      noisy.push_back(noise.explains({box.recorded_after, box.before}));
    }
    return noisy;
  }
  // Counting the functions as the tests, and not the boxes, keeps a colour the same at any zoom.
  TRY_ASSIGN(const Shared<TrialValues> nodes, node_trial_values(query, selection));
  MeanTest test(count_testable_nodes(*nodes, selection, true));
  TRY_ASSIGN(const TrialValues boxes,
             TrialValues::of(query, selection, 1 + flame.boxes.size(),
                             BoxWalker(flame, request, *query.environment.executor)));
  for (size_t at = 0; at < flame.boxes.size(); ++at) {
    const BySide<Moments> sides = boxes.moments(box_cell(at));
    noisy.push_back(!(at == 0 ? MeanTest().compare(sides) : test.compare(sides)).is_significant());
  }
  return noisy;
}

}  // namespace profscope
