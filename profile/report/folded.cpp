// -folded and -folded_diff: one line for each stack.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/strings.h"
#include "profile/model/units.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/comparison.h"
#include "profile/query/totals/node_totals.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

// The format has no escapes, so what would end a frame or a line is replaced.
std::string folded_frame_name(const Node& node) {
  std::string name = node.label();
  for (char& c : name) {
    if (c == ';') c = ':';
    if (static_cast<unsigned char>(c) < ' ') c = ' ';
  }
  return name;
}

std::string folded_stack(std::span<const Frame> frames, const Table<NodeId, std::string>& names) {
  std::string stack = frames.empty() ? "[no stack]" : "";
  for (size_t i = frames.size(); i-- > 0;) {
    stack += names[frames[i].node()];
    if (i > 0) stack += ';';
  }
  return stack;
}

// A line for each stack for which values_of(weights) gives any text. Stacks that read the same
// become one.
template <class ValuesOf>
Result<Report> write_folded(const Selection& selection, const Query& query, ValuesOf values_of) {
  // The format has no comments.
  if (selection.census) query.environment.warn(std::string(trim(census_legend(selection))));
  Table<NodeId, std::string> names;
  for (const Node& node : selection.nodes()) names.add(folded_frame_name(node));

  StringTable stacks;
  Table<StringId, SideWeights> weights;
  std::vector<Frame> scratch;
  for (const StackId stack : selection.profile.stacks.ids()) {
    if (query.environment.cancelled()) return cancelled_error();
    if (!selection.sums->has_weight(stack) || !selection.keeps(stack)) continue;
    const StringId id = stacks.intern(folded_stack(selection.frames(stack, scratch), names));
    weights.resize(stacks.size());
    weights[id] += selection.sums->weights(stack);
  }

  std::vector<std::string> lines;
  // The "after" values are scaled as a running sum, so that small stacks are not all rounded away.
  SignedValues scaled(selection.normalization);
  for (const StringId id : weights.ids()) {
    SideWeights own = selection.normalization(weights[id]);
    own.after.sum = scaled.next(Side::kAfter, weights[id].after.sum);
    const std::string values = values_of(own);
    if (!values.empty()) lines.push_back(fmt::format("{} {}\n", stacks[id], values));
  }
  std::sort(lines.begin(), lines.end());
  Report report;
  for (const std::string& line : lines) report.content += line;
  return report;
}

}  // namespace

Result<Report> folded_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  return write_folded(selection, query, [&](const SideWeights& weights) -> std::string {
    const int64_t value = weights.net().value();
    if (value == 0 || (value < 0 && query.options.drop_negative)) return "";
    return format_fixed(value, selection.type().decimals);
  });
}

Result<Report> folded_diff_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY(compare_totals(selection));
  return write_folded(selection, query, [&](const SideWeights& weights) -> std::string {
    if (weights.before.sum == 0 && weights.after.sum == 0) return "";
    const int decimals = selection.type().decimals;
    return format_fixed(weights.before.value(), decimals) + ' ' +
           format_fixed(weights.after.value(), decimals);
  });
}

}  // namespace profscope
