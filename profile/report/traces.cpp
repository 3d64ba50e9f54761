// -traces: every sample, with its labels and its stack.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/query/names/label_keys.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/node_totals.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

constexpr std::string_view kTraceRule =
    "-----------+-------------------------------------------------------\n";

// pprof applies no -trim_path to this report.
Table<NodeId, std::string> untrimmed_labels(const Profile& profile, const Selection& selection) {
  Table<NodeId, std::string> labels;
  for (Node node : selection.nodes()) {
    std::string file;
    if (!node.file.empty() && index_of(node.function) < profile.functions.size()) {
      file = clean_path(profile.text(profile.functions[node.function].file));
      node.file = file;
    }
    labels.add(node.label());
  }
  return labels;
}

class TraceWriter {
 public:
  TraceWriter(const Query& query, const Selection& selection)
      : options_(query.options),
        selection_(selection),
        profile_(selection.profile),
        names_(untrimmed_labels(query.profile, selection)),
        units_(numeric_label_units(profile_)) {}

  std::string text() {
    const ValueFormat format(selection_.type(), options_);
    std::string out = profile_legend(selection_, format) + census_legend(selection_);
    for_each_trace(
        [&](int64_t value, std::span<const Label> labels, std::span<const Frame> frames) {
          out += kTraceRule;
          out += label_lines(labels, false) + label_lines(labels, true);
          std::string lead = pad_left(format(value), 10);
          for (const Frame frame : frames) {
            out.append(lead).append("   ").append(names_[frame.node()]);
            out += frame.inlined() ? " (inline)\n" : "\n";
            lead.assign(10, ' ');
          }
        });
    return out.append(kTraceRule);
  }

  std::string data() {
    ReportTable table({"value", "labels", "stack"});
    for_each_trace(
        [&](int64_t value, std::span<const Label> labels, std::span<const Frame> frames) {
          std::vector<std::string> pairs;
          for (const Label& label : labels) {
            pairs.push_back(
                fmt::format("{}={}", profile_.text(label.key), label_value_text(profile_, label)));
          }
          std::vector<std::string> stack;
          for (size_t i = frames.size(); i-- > 0;) stack.push_back(names_[frames[i].node()]);
          table.add_row(
              {value_cell(selection_, value), Cell::list(pairs, ";"), Cell::list(stack, ";")});
        });
    return render_data(table, selection_, options_);
  }

 private:
  template <class Visit>
  void for_each_trace(Visit visit) const {
    std::vector<Frame> scratch;
    SignedValues values(selection_.normalization);
    selection_.for_each_sample([&](const SelectedSample& sample) {
      const std::span<const Frame> frames = selection_.frames(sample.stack, scratch);
      if (frames.empty()) return;
      SideWeights weights;
      weights[sample.side] = selection_.weight(sample);
      visit(Weight{values.next(sample.side, sample.value), selection_.net(weights).divisor}.value(),
            profile_.label_sets[selection_.shown_labels[sample.labels]], frames);
    });
  }

  // A line for each key that has text values, or for each that has numbers.
  std::string label_lines(std::span<const Label> labels, bool numbers) {
    std::map<std::string, std::string> lines;  // sorted with their padding, as in pprof
    for (const Label& label : labels) {
      if (label.is_number() != numbers) continue;
      std::string& values = lines[pad_left(profile_.text(label.key), 10) + ": "];
      values += ' ';
      values += numbers ? format_label_number(label.number, units_[label.key], "auto")
                        : std::string(profile_.text(label.text));
    }
    std::string out;
    for (const auto& [key, values] : lines) out += key + values + '\n';
    return out;
  }

  const Options& options_;
  const Selection& selection_;
  const Profile& profile_;
  Table<NodeId, std::string> names_;
  std::unordered_map<StringId, std::string> units_;
};

}  // namespace

Result<Report> traces_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Selection selection, select_samples(query, {.pprof_labels = true}));
  TraceWriter writer(query, selection);
  return Report{wants_data(query.options) ? writer.data() : writer.text()};
}

}  // namespace profscope
