#include "profile/query/summary/payments.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "profile/query/summary/known_costs.h"

namespace profscope {
namespace {

struct Cashier {
  Payments payments;
  std::vector<Frame> scratch;

  void add(const Selection& selection, StackId stack, const NodeRoles& roles) {
    const std::span<const Frame> frames = selection.frames(stack, scratch);
    if (frames.empty()) return;
    const SideWeights weights = selection.sums->weights(stack);
    const auto own_from = [&](size_t at) {
      while (at < frames.size() && roles.is_own[frames[at].node()] == 0) ++at;
      return at;
    };
    const auto node_at = [&](size_t at) {
      return at < frames.size() ? frames[at].node() : kNone<NodeId>;
    };
    const size_t owner = own_from(0);
    if (owner > 0 && owner < frames.size())
      payments.calls[node_at(owner)][node_at(owner - 1)] += weights;

    uint8_t kind = kNoKind;
    size_t outermost = 0;
    std::optional<size_t> allocator;
    for (size_t at = 0; at < frames.size(); ++at) {
      const uint8_t found = roles.kind[frames[at].node()];
      if (found == kNoKind) continue;
      if (found == roles.allocation) allocator = at;
      if (found > kind) continue;
      kind = found;
      outermost = at;
    }
    if (allocator) payments.allocation[node_at(own_from(*allocator + 1))] += weights;
    if (kind != kNoKind) {
      payments.known[kind][node_at(own_from(outermost + 1))] += weights;
    } else if (owner == frames.size()) {
      size_t root = frames.size() - 1;
      while (root > 0 && is_entry_point(selection.nodes()[node_at(root)].name)) --root;
      payments.known[roles.uncalled][node_at(root)] += weights;
    }
  }
};

void add_payments(Payments::ByNode& to, const Payments::ByNode& from) {
  for (const auto& [node, weights] : from) to[node] += weights;
}

}  // namespace

Payments Payments::of(const Selection& selection, const NodeRoles& roles,
                      const Environment& environment) {
  const std::vector<Cashier> cashiers = selection.for_each_stack(
      environment, [] { return Cashier(); },
      [&](Cashier& cashier, StackId stack) { cashier.add(selection, stack, roles); });
  Payments sum;
  for (const Cashier& cashier : cashiers) {
    const Payments& part = cashier.payments;
    for (const auto& [owner, paid] : part.calls) add_payments(sum.calls[owner], paid);
    for (const auto& [kind, paid] : part.known) add_payments(sum.known[kind], paid);
    add_payments(sum.allocation, part.allocation);
  }
  return sum;
}

}  // namespace profscope
