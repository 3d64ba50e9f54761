// The summary view, which is also the JSON of -summary. See docs/summary.md.
#include <cmath>
#include <span>
#include <string_view>

#include "profile/api/fields.h"
#include "profile/api/run_fields.h"
#include "profile/api/views.h"
#include "profile/report/summary.h"

namespace profscope {
namespace {

void write_amount(JsonWriter& json, const Selection& selection, const Change& value) {
  json.field("value", value.amount());
  if (!selection.is_comparison) return;
  json.field("before", value.before);
  json.field("after", value.after);
}

void write_summary_functions(JsonWriter& json, std::string_view name, const Selection& selection,
                             std::span<const Summary::Function> functions) {
  write_rows(json, name, functions, [&](const Summary::Function& function) {
    write_node(json, selection, function.node);
    write_amount(json, selection, function.value);
    if (selection.is_comparison) json.field("edited", function.is_edited);
    write_quoted_lines(json, function.lines, selection.is_comparison);
    write_rows(json, "calls", function.calls, [&](const Summary::Call& call) {
      write_node(json, selection, call.node);
      write_amount(json, selection, call.value);
    });
  });
}

void write_outcome(JsonWriter& json, const Summary& summary) {
  write_run_statistics(json, *summary.comparison);
  json.field("before_samples", std::round(summary.samples.before));
  json.field("noise", summary.is_noise);
  json.field("outcome", describe_outcome(summary));
  summary.verdict ? json.field("verdict", summary.verdict->name())
                  : json.key("verdict").raw("null");
  write_summary_functions(json, "edited_callers", summary.selection, summary.edited_callers);
}

}  // namespace

Status summary_view(const Query& query, const Parameters& /*parameters*/, JsonWriter& json) {
  TRY_ASSIGN(const Summary summary, summarize(query));
  const Selection& selection = summary.selection;
  write_summary(json, selection);
  json.field("samples", std::round(summary.samples.after));
  if (summary.comparison) write_outcome(json, summary);
  json.field("has_own_code", summary.has_own_code);
  write_summary_functions(json, "functions", selection, summary.functions);
  write_rows(json, "known_costs", summary.known, [&](const Summary::Known& known) {
    json.field("id", known.kind->id);
    json.field("title", known.kind->title);
    json.field("advice", known.kind->advice);
    json.field("relation", known.kind->relation);
    write_amount(json, selection, known.value);
    write_rows(json, "callers", known.callers, [&](const Summary::Caller& caller) {
      write_node(json, selection, caller.node);
      json.field("share", std::round(caller.share * 1000) / 1000);
    });
  });
  write_rows(json, "doubts", summary.doubts, [&](const Doubt& doubt) {
    json.field("id", doubt.id);
    json.field("problem", doubt.problem);
    json.field("remedy", doubt.remedy);
    json.field("command", doubt.command);
  });
  return {};
}

}  // namespace profscope
