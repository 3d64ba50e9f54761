#include "profile/report/listings.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/units.h"
#include "profile/query/code/assembly_listing.h"
#include "profile/query/code/source_listing.h"
#include "profile/report/legend.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

constexpr std::string_view kRoutineRule = "ROUTINE ========================";

void append_source_listing(const SourceListing& listing, const FunctionCosts& costs,
                           const ValueFormat& format, std::string& out) {
  if (!listing.problem.empty()) out += fmt::format(" Error: {}\n", listing.problem);
  for (const std::string& path : listing.source->ties) out += fmt::format("   match {}\n", path);
  for (const std::string& path : listing.source->tried) out += fmt::format("   tried {}\n", path);
  if (!listing.warning.empty()) out += fmt::format(" Warning: {}\n", listing.warning);
  if (!costs.mismatch.empty()) out += fmt::format(" Warning: {}\n", costs.mismatch);
  if (costs.is_edited) out += fmt::format(" Edited since {}\n", listing.source->diff.revision);
  if (costs.alignment == Alignment::kApart) out += " The current profile's values:\n";
  LineEdit last = LineEdit::kNone;
  for (const SourceListing::Row& row : listing.rows) {
    if (std::exchange(last, row.edit) != row.edit && row.edit == LineEdit::kBaselineOnly)
      out += " The baseline's values:\n";
    out += listing_line(row, format) + '\n';
  }
}

std::string position_comment(const SourcePosition& position) {
  std::string text = position.function;
  if (!position.file.empty()) text += fmt::format(" {}", base_name(position.file));
  if (position.line != 0) text += fmt::format(":{}", position.line);
  return text;
}

void append_instructions(const RoutineCosts& listed, const ValueFormat& format, std::string& out) {
  constexpr size_t kInstructionWidth = 40, kCommentColumn = 74;
  std::string last_comment;
  auto cost = listed.instruction_costs.begin();
  for (const Instruction& instruction : listed.routine.instructions) {
    const std::string comment =
        instruction.positions.empty() ? "" : position_comment(instruction.positions.front());
    const bool moved = std::exchange(last_comment, comment) != comment && !comment.empty();
    std::string text = instruction.text;
    if (moved && text.size() < kInstructionWidth) {
      text = fmt::format("{:{}};{}", text, kInstructionWidth, comment);
    } else if (moved) {
      out += fmt::format("{:{}};{}\n", "", kCommentColumn, comment);
    }
    out += fmt::format("{} {:10x}: {}\n", cost_columns(*cost++, format), instruction.address, text);
  }
}

Result<std::vector<SampledAddress>> addresses_to_disassemble(const Selection& selection,
                                                             const Query& query,
                                                             std::string_view expression) {
  if (auto addresses = addresses_named(selection.profile, expression)) return *std::move(addresses);
  TRY_ASSIGN(const auto functions, matching_line_costs(selection, query, expression));
  std::vector<SampledAddress> addresses = addresses_of(selection.profile, functions);
  if (addresses.empty()) return fail("the profile has no addresses for {}", expression);
  return addresses;
}

}  // namespace

Result<std::vector<FunctionCosts>> matching_line_costs(const Selection& selection,
                                                       const Query& query,
                                                       std::string_view expression) {
  TRY_ASSIGN(const FunctionChoice choice, functions_matching(query, expression));
  TRY_ASSIGN(LineCosts costs, line_costs(selection, query, choice));
  if (costs.functions.empty()) return fail("no matches found for regexp: {}", expression);
  return std::move(costs.functions);
}

std::string cost_columns(const Cost& cost, const ValueFormat& format) {
  const auto cell = [&](int64_t value) { return value == 0 ? "." : format(value); };
  return fmt::format("{:>10} {:>10}", cell(cost.flat()), cell(cost.cum()));
}

std::string cost_summary(const Cost& cost, int64_t total, const ValueFormat& format) {
  return fmt::format("{:>10} {:>10} (flat, cum) {} of Total", format(cost.flat()),
                     format(cost.cum()), format_percent(cost.cum(), total));
}

std::string listing_line(const SourceListing::Row& row, const ValueFormat& format) {
  std::string_view text = row.number == 0 ? "<no line number>" : "???";
  if (row.edit == LineEdit::kBaselineOnly) text = "<a line of the baseline>";
  if (row.text != nullptr) text = *row.text;
  Cost cost = row.cost();
  if (is_apart(row.edit) && cost.after.cum.sum == 0) std::swap(cost.before, cost.after);
  const std::string_view mark = row.edit == LineEdit::kAdded     ? "+"
                                : row.edit == LineEdit::kRemoved ? "-"
                                                                 : "";
  return fmt::format("{} {}{:{}}:{}", cost_columns(cost, format), mark, row.number, 6 - mark.size(),
                     text);
}

Result<Report> list_report(const Query& query, std::string_view argument) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(auto functions, matching_line_costs(selection, query, argument));
  std::sort(functions.begin(), functions.end(), [](const auto& a, const auto& b) {
    return std::tie(a.function.name, a.function.file) < std::tie(b.function.name, b.function.file);
  });
  const ValueFormat format(selection.type(), query.options);
  const int64_t total = selection.totals.reference;
  SourceLister lister(selection.profile, query.environment.code);
  std::string out = census_legend(selection) + fmt::format("Total: {}\n", format(total));
  for (const FunctionCosts& costs : functions) {
    if (costs.function.file.empty()) {
      out += fmt::format("No source information for {}\n", costs.function.name);
      continue;
    }
    out += fmt::format("{} {} in {}\n{}\n", kRoutineRule, costs.function.name, costs.function.file,
                       cost_summary(costs.cost, total, format));
    append_source_listing(lister.list(costs), costs, format, out);
  }
  return Report{std::move(out)};
}

Result<Report> disasm_report(const Query& query, std::string_view argument) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const auto addresses, addresses_to_disassemble(selection, query, argument));
  TRY_ASSIGN(AssemblyListing listing, list_assembly(selection, query, addresses));
  if (listing.routines.empty()) {
    if (!listing.problems.empty()) return Error{join(listing.problems, "\n")};
    return fail("no sampled code matches {}", argument);
  }
  for (const std::string& problem : listing.problems) query.environment.warn(problem);
  std::sort(listing.routines.begin(), listing.routines.end(), [](const auto& a, const auto& b) {
    return std::tie(a.routine.name, a.routine.start) < std::tie(b.routine.name, b.routine.start);
  });
  const ValueFormat format(selection.type(), query.options);
  const int64_t total = selection.totals.reference;
  std::string out = census_legend(selection) + fmt::format("Total: {}\n", format(total));
  for (const RoutineCosts& listed : listing.routines) {
    out += fmt::format("{} {}\n{}\n", kRoutineRule, listed.routine.name,
                       cost_summary(listed.cost, total, format));
    append_instructions(listed, format, out);
  }
  return Report{std::move(out)};
}

}  // namespace profscope
