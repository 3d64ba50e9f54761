// -folded: one line for each stack.
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/strings.h"
#include "profile/model/units.h"
#include "profile/query/node_totals.h"
#include "profile/query/selection.h"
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

}  // namespace

Result<Report> folded_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  Table<NodeId, std::string> names;
  for (const Node& node : selection.nodes()) names.add(folded_frame_name(node));

  StringTable stacks;
  Table<StringId, Weight> weights;
  std::vector<Frame> scratch;
  std::string stack;
  for (const SelectedPart& part : selection.parts) {
    if (query.environment.cancelled()) return cancelled_error();
    for (const SelectedSample& sample : part.samples) {
      const auto frames = selection.frames(sample, scratch);
      stack = frames.empty() ? "[no stack]" : "";
      for (size_t i = frames.size(); i-- > 0;) {
        stack += names[frames[i].node()];
        if (i > 0) stack += ';';
      }
      const StringId id = stacks.intern(stack);
      weights.resize(stacks.size());
      weights[id] += {sample.value, selection.divisor(part, sample)};
    }
  }

  std::vector<std::string> lines;
  for (const StringId id : weights.ids()) {
    const int64_t value = weights[id].value();
    if (value == 0 || (value < 0 && query.options.drop_negative)) continue;
    lines.push_back(
        fmt::format("{} {}\n", stacks[id], format_fixed(value, selection.type().decimals)));
  }
  std::sort(lines.begin(), lines.end());
  Report report;
  for (const std::string& line : lines) report.content += line;
  return report;
}

}  // namespace profscope
