// -folded: one line for each stack.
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

}  // namespace

Result<Report> folded_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  // The format has no comments.
  if (selection.census) query.environment.warn(std::string(trim(census_legend(selection))));
  Table<NodeId, std::string> names;
  for (const Node& node : selection.nodes()) names.add(folded_frame_name(node));

  StringTable stacks;
  Table<StringId, Weight> weights;
  std::vector<Frame> scratch;
  StringTable keys;
  Table<StringId, StringId> stack_of_key;
  for (const SelectedPart& part : selection.parts) {
    if (query.environment.cancelled()) return cancelled_error();
    for (const SelectedSample& sample : part.samples) {
      const auto frames = selection.frames(sample, scratch);
      // Most samples repeat a stack, which is then not spelt out again.
      const StringId key =
          keys.intern({reinterpret_cast<const char*>(frames.data()), frames.size_bytes()});
      stack_of_key.resize(keys.size(), kNone<StringId>);
      StringId& id = stack_of_key[key];
      if (id == kNone<StringId>) id = stacks.intern(folded_stack(frames, names));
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
