// -summary, as text or Markdown.
#include "profile/report/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/names/names.h"
#include "profile/query/select/trials.h"
#include "profile/report/changes.h"
#include "profile/report/legend.h"
#include "profile/report/markdown.h"
#include "profile/report/reports.h"
#include "profile/report/table.h"
#include "profile/report/value_format.h"

namespace profscope {
namespace {

// In characters, so that a row fits a terminal's line.
constexpr size_t kLongestFullName = 40;
constexpr size_t kLongestName = 70;
constexpr size_t kLongestQuote = 64;

class SummaryWriter {
 public:
  SummaryWriter(const Summary& summary, const Query& query)
      : summary_(summary),
        selection_(summary.selection),
        recorded_(query.profile),
        options_(query.options),
        format_(selection_.type(), options_) {}

  std::string write() && {
    write_heading();
    if (selection_.totals.magnitudes.after != 0 || selection_.totals.magnitudes.before != 0) {
      write_functions();
      write_known_costs();
      write_doubts();
    } else {
      out_ += "\nThere are no samples.\n";
    }
    return std::move(out_);
  }

 private:
  std::string plain(std::string_view text) const {
    return options_.markdown ? markdown_text(text) : one_line(text, SIZE_MAX);
  }
  std::string code(std::string_view text) const {
    return options_.markdown ? markdown_code(text) : one_line(text);
  }

  std::string name_of(NodeId id) const {
    const Node& node = selection_.nodes()[id];
    const std::string label = node.label();
    return code(label.size() <= kLongestFullName ? label
                                                 : one_line(short_label(node), kLongestName));
  }

  void begin_section(std::string_view title) {
    out_ += fmt::format("\n{}{}\n{}", options_.markdown ? "#### " : "", title,
                        options_.markdown ? "\n" : "");
  }

  // `text` is escaped already, here and in add_row.
  void add_sentence(std::string_view text, bool is_part = false) {
    const std::string_view indent =
        options_.markdown ? (is_part ? "  - " : "- ") : (is_part ? "    " : "  ");
    out_ += fmt::format("{}{}\n", indent, text);
  }

  void add_row(const Change& value, std::string_view text, bool is_part = false) {
    std::string first = rounded_share(value.after);
    std::string second = format_(value.after);
    if (selection_.is_comparison) {
      first = format_.change(value.amount());
      second = percent_change_text(value);
    }
    if (options_.markdown) {
      add_sentence(fmt::format("{0}{1}{0} ({2}) {3}", is_part ? "" : "**", plain(first),
                               plain(second), text),
                   is_part);
    } else {
      out_ += fmt::format("{} {}  {}{}\n", pad_left(plain(first), 9), pad_left(plain(second), 9),
                          is_part ? "  " : "", text);
    }
  }

  // Under the text of a row.
  void add_remark(std::string_view text) {
    add_sentence(options_.markdown ? std::string(text) : fmt::format("{:19}{}", "", text), true);
  }

  std::string rounded_share(int64_t value) const {
    const auto total = static_cast<double>(selection_.totals.reference);
    const double percent = total == 0 ? 0 : 100 * static_cast<double>(value) / std::abs(total);
    return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
  }

  std::string describe_recording() const {
    const int64_t total = selection_.totals.filtered.after.value();
    std::string text = format_(total);
    if (total != selection_.totals.reference) text += " of " + format_(selection_.totals.reference);
    if (recorded_.has_trials() && !selection_.mean) {
      text += is_per_operation(recorded_, selection_.type()) ? " per operation" : " per run";
    }
    const double samples = std::round(summary_.samples.after);
    if (samples > 0 && samples != static_cast<double>(total))
      text += fmt::format(", from {:.0f} samples", samples);
    if (const int64_t duration = selection_.profile.duration_nanos; duration > 0) {
      text += ", recorded over " + format_value(static_cast<double>(duration), "nanoseconds");
    }
    return text;
  }

  void write_heading() {
    const std::optional<TotalComparison>& comparison = summary_.comparison;
    std::string text =
        fmt::format("{}{}: {}\n", selection_.mean ? "mean_" : "", selection_.type().type,
                    comparison ? describe_total(*comparison, format_) : describe_recording());
    if (comparison && comparison->runs) text += describe_runs(*comparison->runs) + '\n';
    text += census_legend(selection_) + filter_legend(options_);
    if (comparison && options_.normalize) text += "Scaled to the baseline's total\n";
    std::string verdict = comparison ? "Verdict: " + describe_outcome(summary_) : "";
    if (options_.markdown) {
      out_ = (verdict.empty() ? "" : fmt::format("**{}**\n\n", plain(verdict))) +
             markdown_paragraph(text);
      out_.pop_back();
      return;
    }
    text += verdict;
    for (const std::string_view line : split(trim(text), '\n')) out_ += plain(line) + '\n';
  }

  void write_functions() {
    const std::string_view whose = summary_.has_own_code ? "Your functions" : "Functions";
    const std::string_view scope = summary_.has_own_code ? ", with the library code that they call"
                                                         : " (few stacks reach any code of yours)";
    begin_section(
        fmt::format("{}{}{}", whose, selection_.is_comparison ? " that changed" : "", scope));
    for (const Summary::Function& function : summary_.functions)
      write_function(function, &NodeTotal::flat);
    if (summary_.functions.empty())
      add_sentence(selection_.is_comparison ? "None changed by enough to tell."
                                            : "None has a cost.");
    if (!summary_.edited_callers.empty())
      begin_section("Edited functions, with all that they call");
    for (const Summary::Function& function : summary_.edited_callers)
      write_function(function, &NodeTotal::cum);
  }

  void write_function(const Summary::Function& function, Weight NodeTotal::*measure) {
    add_row(function.value, name_of(function.node) + (function.is_edited ? " (edited)" : ""));
    for (const QuotedLine& line : function.lines) {
      std::string text = plain(fmt::format("{}:{}", base_name(line.function.file), line.number));
      if (line.edit != LineEdit::kNone) text += fmt::format(" ({})", line_edit_name(line.edit));
      if (line.text)
        text += (options_.markdown ? " " : "  ") + code(one_line(trim(*line.text), kLongestQuote));
      add_row({(line.cost.before.*measure).value(), (line.cost.after.*measure).value()}, text,
              true);
    }
    for (const Summary::Call& call : function.calls)
      add_row(call.value, "calls " + name_of(call.node), true);
  }

  void write_known_costs() {
    if (!summary_.known.empty()) begin_section("Well-known costs");
    for (const Summary::Known& known : summary_.known) {
      const bool has_grown = known.value.amount() > 0;
      add_row(known.value, fmt::format("{}{}{}", known.kind->title, has_grown ? ". " : "",
                                       has_grown ? known.kind->advice : ""));
      std::vector<std::string> callers;
      callers.reserve(known.callers.size());
      for (const Summary::Caller& caller : known.callers) {
        callers.push_back(fmt::format("{} ({:.0f}%)", name_of(caller.node), 100 * caller.share));
      }
      if (callers.empty()) continue;
      add_remark(fmt::format("{} {}", known.kind->relation, join(callers, ", ")));
    }
  }

  void write_doubts() {
    begin_section("How far to trust the recording");
    for (const Doubt& doubt : summary_.doubts) {
      add_sentence(plain(doubt.problem) + '.');
      if (doubt.remedy.empty()) continue;
      add_sentence(plain(doubt.remedy) + (doubt.command.empty() ? "." : ": " + code(doubt.command)),
                   true);
    }
    if (summary_.doubts.empty()) add_sentence("No fault was found in it.");
  }

  const Summary& summary_;
  const Selection& selection_;
  const Profile& recorded_;
  const Options& options_;
  ValueFormat format_;
  std::string out_;
};

}  // namespace

std::string describe_outcome(const Summary& summary) {
  if (summary.verdict) return describe_verdict(*summary.verdict);
  const int64_t change = summary.comparison->total.amount();
  if (change == 0) return "the total is unchanged";
  const std::string_view verb = change > 0 ? "grew" : "fell";
  if (summary.comparison->runs) {
    if (std::isinf(summary.comparison->runs->estimate.margin))
      return fmt::format("the total {}, but one run a side cannot tell that from noise", verb);
    return summary.is_noise ? "the change in the total is within the variation between runs"
                            : fmt::format("the total {} by more than runs vary", verb);
  }
  return summary.is_noise ? "the change in the total is within sampling noise"
                          : fmt::format("the total {}", verb);
}

Result<Report> summary_report(const Query& query, std::string_view /*argument*/) {
  TRY_ASSIGN(const Summary summary, summarize(query));
  return Report{SummaryWriter(summary, query).write()};
}

}  // namespace profscope
