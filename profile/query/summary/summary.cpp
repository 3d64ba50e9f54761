#include "profile/query/summary/summary.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <set>
#include <utility>

#include "profile/query/summary/payments.h"
#include "profile/query/totals/node_totals.h"

namespace profscope {
namespace {

// What fits on one screen.
constexpr size_t kMostFunctions = 5;
constexpr size_t kMostKnownCosts = 4;
constexpr size_t kMostParts = 3;  // lines, calls or callers
// Shares of the total.
constexpr double kLeastFunction = 0.02;
constexpr double kLeastChange = 0.005;
constexpr double kLeastKnownCost = 0.05;
constexpr double kLeastOwnCode = 0.05;
constexpr double kLeastMatchedNode = 0.0002;  // spares the expressions the long tail
// A line, call or caller is listed from this share of its whole.
constexpr double kLeastPart = 0.1;

double size_of(int64_t value) { return std::abs(static_cast<double>(value)); }

// Leaves the `most` largest items, of those that reach `least`.
template <class Item, class Size>
void keep_largest(std::vector<Item>& items, size_t most, double least, Size size) {
  std::erase_if(items, [&](const Item& item) { return size(item) < least || size(item) == 0; });
  std::stable_sort(items.begin(), items.end(),
                   [&](const Item& a, const Item& b) { return size(a) > size(b); });
  if (items.size() > most) items.erase(items.begin() + static_cast<ptrdiff_t>(most), items.end());
}

constexpr auto kSizeOfChange = [](const auto& item) { return size_of(item.value.amount()); };

// A frame in no known binary, as where a stack is broken. Nobody could go and look at it.
bool is_nowhere(const Node& node) {
  return node.name == "[unknown]" || (node.name.empty() && node.object.empty());
}

class Summarizer {
 public:
  explicit Summarizer(const Query& query) : query_(query), own_query_(query) {
    query_.options.own_code = false;
    query_.options.granularity = "functions";
    query_.options.sort = "flat";
    own_query_.options = query_.options;
    own_query_.options.own_code = true;
    own_query_.environment.warn = [](const std::string&) {};  // the first selection has warned
  }

  Result<Summary> summarize() && {
    TRY_ASSIGN(summary_.selection, select_samples(query_));
    const SideWeights& total = selection().totals.filtered;
    total_ = std::max(size_of(total.before.value()), size_of(total.after.value()));
    if (selection().is_comparison) TRY(judge_total());
    TRY(select_own_code());
    TRY(find_known_functions());
    payments_ = Payments::of(selection(), roles_, query_.environment);
    TRY_ASSIGN(summary_.samples, count_samples(query_));
    TRY_ASSIGN(summary_.doubts, find_doubts(query_, selection(), summary_.samples));
    TRY(list_functions());
    TRY(list_known_costs());
    if (query_.environment.cancelled()) return cancelled_error();
    return std::move(summary_);
  }

 private:
  const Selection& selection() const { return summary_.selection; }
  const Selection& own_code() const { return summary_.own_code; }

  Change change_of(const SideWeights& recorded) const {
    const SideWeights weights = selection().normalization(recorded);
    return {weights.before.value(), weights.after.value()};
  }

  Status judge_total() {
    TRY_ASSIGN(const Shared<TotalComparison> total, estimate_total(query_, selection()));
    summary_.comparison = *total;
    TRY_ASSIGN(summary_.verdict, judge_growth(query_, selection(), *total));
    if (total->runs) {
      summary_.is_noise = !total->runs->estimate.is_significant();
    } else {
      TRY_ASSIGN(const SamplingNoise noise, SamplingNoise::of(query_, selection()));
      summary_.is_noise = noise.explains(selection().totals.magnitudes);
    }
    return {};
  }

  Status select_own_code() {
    TRY(choose_own_code(true));
    SideWeights owned;
    for (const NodeId node : own_totals_->ids()) {
      if (nodes_of_own_[node] != kNone<NodeId>) owned += (*own_totals_)[node].flat;
    }
    const Change value = change_of(owned);
    if (std::max(size_of(value.before), size_of(value.after)) >= kLeastOwnCode * total_) return {};
    return choose_own_code(false);
  }

  Status choose_own_code(bool leaves_libraries_out) {
    summary_.has_own_code = own_query_.options.own_code = leaves_libraries_out;
    TRY_ASSIGN(summary_.own_code, select_samples(own_query_));
    TRY_ASSIGN(own_totals_, node_totals(own_query_, own_code()));
    // A location has the same frames in both selections, less the library's.
    roles_.is_own = Table<NodeId, uint8_t>(selection().nodes().size());
    nodes_of_own_ = Table<NodeId, NodeId>(own_code().nodes().size(), kNone<NodeId>);
    for (const LocationId location : selection().node_table->frames.ids()) {
      for (const Frame own : own_code().node_table->frames[location]) {
        for (const Frame frame : selection().node_table->frames[location]) {
          const Node& node = selection().nodes()[frame.node()];
          if (node.name != own_code().nodes()[own.node()].name) continue;
          roles_.is_own[frame.node()] = 1;
          if (!is_nowhere(node)) nodes_of_own_[own.node()] = frame.node();
        }
      }
    }
    return {};
  }

  Status find_known_functions() {
    TRY_ASSIGN(const Shared<NodeTotals> totals, node_totals(query_, selection()));
    std::vector<NodeId> candidates;
    for (const NodeId node : totals->ids()) {
      const Change cum = change_of((*totals)[node].cum);
      if (size_of(cum.before) + size_of(cum.after) > kLeastMatchedNode * total_)
        candidates.push_back(node);
    }
    roles_.kind.resize(selection().nodes().size(), kNoKind);
    for (size_t index = 0; index < known_costs().size(); ++index) {
      const KnownCost& cost = known_costs()[index];
      const auto kind = static_cast<uint8_t>(index);
      if (cost.id == kUncalledCost) roles_.uncalled = kind;
      if (cost.functions.empty()) continue;
      if (cost.is_time_only && measures_memory(selection().type())) continue;
      if (cost.id == kAllocationCost) roles_.allocation = kind;
      TRY_ASSIGN(const std::shared_ptr<const Pattern> pattern,
                 query_.environment.compile(cost.functions));
      for (const NodeId node : candidates) {
        if (roles_.kind[node] == kNoKind && pattern->matches(selection().nodes()[node].name))
          roles_.kind[node] = kind;
      }
    }
    return {};
  }

  // The nodes of `own_code`, by their flat or cumulative values. A comparison leaves out noise.
  Result<std::vector<Summary::Function>> candidates(bool by_cum) const {
    std::vector<Summary::Function> found;
    if (selection().is_comparison) {
      Query query = own_query_;
      query.options.sort = by_cum ? "cum" : "flat";
      TRY_ASSIGN(const Shared<Comparison> comparison, compare_nodes(query, own_code()));
      for (const ComparisonRow& row : comparison->rows) {
        if (!row.is_noise) found.push_back({row.node, comparison->sorted_column(row)});
      }
    } else {
      for (const NodeId node : own_totals_->ids())
        found.push_back({node, change_of((*own_totals_)[node].flat)});
    }
    std::erase_if(
        found, [&](const auto& function) { return nodes_of_own_[function.node] == kNone<NodeId>; });
    return found;
  }

  // The least value of a function that is listed. Its lines and calls need half of that.
  double least_value() const {
    if (!selection().is_comparison) return kLeastFunction * total_;
    // A leak is worth a line however large the heap around it.
    return measures_memory(selection().type()) ? 0 : kLeastChange * total_;
  }

  Status list_functions() {
    TRY_ASSIGN(LineAlignment edits, LineAlignment::of_edits(query_));
    std::vector<Summary::Function>& functions = summary_.functions;
    TRY_ASSIGN(functions, candidates(false));
    // A profile with no peak still has its largest functions listed.
    const bool has_peak = std::any_of(
        functions.begin(), functions.end(),
        [&](const auto& function) { return kSizeOfChange(function) >= 2 * least_value(); });
    keep_largest(functions, kMostFunctions,
                 has_peak || selection().is_comparison ? least_value() : 0, kSizeOfChange);
    if (selection().is_comparison && edits.has_base_revision()) TRY(list_edited_callers(edits));
    TRY(describe(functions, &Cost::flat, edits));
    for (Summary::Function& function : functions) {
      for (const auto& [callee, weights] : payments_.calls[function.node]) {
        function.calls.push_back({callee, change_of(weights)});
      }
      keep_largest(function.calls, kMostParts, least_part_of(function), kSizeOfChange);
    }
    return {};
  }

  Status list_edited_callers(LineAlignment& edits) {
    std::vector<Summary::Function>& callers = summary_.edited_callers;
    TRY_ASSIGN(callers, candidates(true));
    std::erase_if(callers, [&](const Summary::Function& caller) {
      const auto is_same = [&](const Summary::Function& other) {
        return other.node == caller.node;
      };
      return kSizeOfChange(caller) < least_value() ||
             std::any_of(summary_.functions.begin(), summary_.functions.end(), is_same) ||
             !edits.is_edited(own_code().nodes()[caller.node].name);
    });
    keep_largest(callers, kMostParts, 0, kSizeOfChange);
    return describe(callers, &Cost::cum, edits);
  }

  double least_part_of(const Summary::Function& function) const {
    return std::max(kLeastPart * kSizeOfChange(function), least_value() / 2);
  }

  void doubt_alignment() {
    std::vector<Doubt>& doubts = summary_.doubts;
    if (!doubts.empty() && doubts.back().id == "unaligned") return;
    doubts.push_back({"unaligned", "A function may have been edited, so its lines are not compared",
                      "Name the revision that the baseline was built from",
                      "profscope -base_revision=REV ..."});
  }

  // Gives candidates their lines and marks, and the nodes that they have in the selection.
  Status describe(std::vector<Summary::Function>& functions, int64_t (Cost::*value)() const,
                  LineAlignment& edits) {
    if (functions.empty()) return {};
    NodeMarks marks(own_code().nodes().size());
    for (const Summary::Function& function : functions) marks[function.node] = 1;
    TRY_ASSIGN(const std::vector<QuotedLine> lines,
               hottest_lines(own_code(), own_query_, marks, value));
    for (Summary::Function& function : functions) {
      const std::string_view name = own_code().nodes()[function.node].name;
      bool is_aligned = true;
      for (const QuotedLine& line : lines) {
        if (line.function.name != name) continue;
        // A line that has one side only would pass for a change.
        if (!is_apart(line.edit)) function.lines.push_back(line);
        is_aligned &= !is_apart(line.edit);
      }
      if (!is_aligned) doubt_alignment();
      keep_largest(function.lines, kMostParts, least_part_of(function),
                   [&](const QuotedLine& line) { return size_of((line.cost.*value)()); });
      function.is_edited = edits.is_edited(name);
      function.node = nodes_of_own_[function.node];
    }
    return {};
  }

  Change sum_of(const Payments::ByNode& paid) const {
    SideWeights sum;
    for (const auto& [node, weights] : paid) sum += weights;
    return change_of(sum);
  }

  // Their shares are of all that moved the same way as the sum.
  std::vector<Summary::Caller> responsible(const Payments::ByNode& paid, bool grew) const {
    std::vector<Summary::Caller> callers;
    double whole = 0;
    for (const auto& [node, weights] : paid) {
      const int64_t amount = change_of(weights).amount();
      if ((amount > 0) != grew) continue;
      whole += size_of(amount);
      if (node == kNone<NodeId> || !summary_.has_own_code || is_nowhere(selection().nodes()[node]))
        continue;
      callers.push_back({node, size_of(amount)});
    }
    keep_largest(callers, kMostParts, kLeastPart * whole,
                 [](const Summary::Caller& caller) { return caller.share; });
    for (Summary::Caller& caller : callers) caller.share /= whole;
    return callers;
  }

  // A known cost has changed if one of its functions has.
  Status forget_noisy_costs() {
    Query query = query_;
    query.options.sort = "cum";
    TRY_ASSIGN(const Shared<Comparison> comparison, compare_nodes(query, selection()));
    std::set<uint8_t> changed;
    for (const ComparisonRow& row : comparison->rows) {
      if (row.is_noise) continue;
      changed.insert(roles_.kind[row.node]);
      if (payments_.known[roles_.uncalled].contains(row.node)) changed.insert(roles_.uncalled);
    }
    std::erase_if(payments_.known,
                  [&](const auto& known) { return !changed.contains(known.first); });
    return {};
  }

  Status list_known_costs() {
    if (selection().is_comparison) TRY(forget_noisy_costs());
    for (const auto& [kind, paid] : payments_.known) {
      const KnownCost& cost = known_costs()[kind];
      const Change value = sum_of(paid);
      summary_.known.push_back(
          {&cost, value,
           responsible(cost.id == kCollectionCost ? payments_.allocation : paid,
                       value.amount() > 0)});
    }
    keep_largest(summary_.known, kMostKnownCosts, kLeastKnownCost * total_, kSizeOfChange);
    return {};
  }

  Query query_;
  Query own_query_;
  Summary summary_;
  double total_ = 0;  // of the larger side
  Shared<NodeTotals> own_totals_;
  Table<NodeId, NodeId> nodes_of_own_;  // those of the selection, by those of `own_code`
  NodeRoles roles_;
  Payments payments_;
};

}  // namespace

Result<Summary> summarize(const Query& query) { return Summarizer(query).summarize(); }

}  // namespace profscope
