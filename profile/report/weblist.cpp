// -weblist: one HTML page with no script. A line opens into its inlined callees and assembly.

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/escape.h"
#include "profile/base/text.h"
#include "profile/query/code/assembly_listing.h"
#include "profile/query/code/source_listing.h"
#include "profile/report/legend.h"
#include "profile/report/listings.h"
#include "profile/report/reports.h"

namespace profscope {
namespace {

// Disassembly is by far the slowest part of the page.
constexpr size_t kMaxWeblistAssemblies = 50;

constexpr std::string_view kWeblistHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Source listing</title>
<style>
:root { color-scheme: light dark; font: 14px system-ui, sans-serif }
h2 { margin: 2em 0 0; font-size: 1.1em }
p { margin: .3em 0 }
pre, .line { font: 13px/1.45 ui-monospace, monospace; white-space: pre; margin: 0 }
.line { display: block; background: rgb(255 90 0 / calc(var(--heat, 0) * .45)) }
summary.line { cursor: pointer; font-weight: bold }
details pre { background: rgb(128 128 128 / .12) }
.problem { color: #c33 }
</style>
)";

class WeblistWriter {
 public:
  WeblistWriter(const Selection& selection, const Query& query, const AssemblyListing& assembly)
      : total_(selection.totals.reference),
        format_(selection.type(), query.options),
        assembly_(assembly),
        lister_(selection.profile, query.environment.code),
        out_(kWeblistHead) {
    out_ +=
        fmt::format("<pre>{}Total: {}</pre>\n",
                    escape_markup(profile_legend(selection, format_) + census_legend(selection)),
                    escape_markup(format_(total_)));
    for (const std::string& problem : assembly.problems) paragraph("", "No assembly: " + problem);
  }

  void add_function(const FunctionCosts& costs) {
    const SourceListing listing = lister_.list(costs);
    out_ += fmt::format("<h2>{}</h2>\n", escape_markup(costs.function.name));
    const std::string& local = listing.source->local_path;
    paragraph("file", local.empty() || local == costs.function.file
                          ? costs.function.file
                          : fmt::format("{}, read from {}", costs.function.file, local));
    paragraph("problem", listing.problem + listing.warning);
    paragraph("problem", costs.mismatch);
    for (const std::string& path : listing.source->ties) paragraph("", "match " + path);
    for (const std::string& path : listing.source->tried) paragraph("", "tried " + path);
    out_ +=
        fmt::format("<pre>{}</pre>\n", escape_markup(cost_summary(costs.cost, total_, format_)));

    std::vector<const RoutineCosts*> routines;
    for (const RoutineCosts& routine : assembly_.routines) {
      if (holds_samples_of(routine, costs)) routines.push_back(&routine);
    }
    for (const SourceListing::Row& row : listing.rows) {
      add_line(row, costs, inlined_text(row, costs) + assembly_text(row, costs, routines));
    }
  }

  std::string finish() && { return std::move(out_) + "</html>\n"; }

 private:
  void paragraph(std::string_view kind, std::string_view text) {
    if (!text.empty()) out_ += fmt::format("<p class=\"{}\">{}</p>\n", kind, escape_markup(text));
  }

  void add_line(const SourceListing::Row& row, const FunctionCosts& costs,
                const std::string& inside) {
    const double whole = std::max(std::abs(static_cast<double>(costs.cost.cum())), 1.0);
    const double heat = std::min(std::abs(static_cast<double>(row.cost().cum())) / whole, 1.0);
    const std::string line =
        fmt::format("<{0} class=\"line\"{1}>{2}</{0}>", inside.empty() ? "div" : "summary",
                    heat == 0 ? "" : fmt::format(" style=\"--heat:{:.2f}\"", heat),
                    escape_markup(listing_line(row, format_)));
    out_ += inside.empty()
                ? line + "\n"
                : fmt::format("<details>{}<pre>{}</pre></details>\n", line, escape_markup(inside));
  }

  std::string inlined_text(const SourceListing::Row& row, const FunctionCosts& costs) {
    std::string text;
    if (row.sampled == nullptr) return text;
    for (const InlinedCost& inlined : row.sampled->inlined) {
      const std::string* source = lister_.text_of(inlined, costs);
      text += fmt::format("{} {:{}}{}  ;{} {}:{}\n", cost_columns(inlined.cost, format_), "",
                          8 + 2 * inlined.depth, source != nullptr ? trim(*source) : "",
                          inlined.function.name, base_name(inlined.function.file), inlined.line);
    }
    return text;
  }

  std::string assembly_text(const SourceListing::Row& row, const FunctionCosts& costs,
                            std::span<const RoutineCosts* const> routines) const {
    std::string text;
    if (is_of_baseline(row.edit)) return text;
    for (const RoutineCosts* listed : routines) {
      const std::vector<Instruction>& instructions = listed->routine.instructions;
      size_t next = SIZE_MAX;
      for (const size_t index : instructions_of_line(listed->routine, costs.function, row.number)) {
        if (std::exchange(next, index + 1) != index && !text.empty()) {
          text += fmt::format("{:>32}\n", "...");
        }
        text +=
            fmt::format("{} {:10x}: {}\n", cost_columns(listed->instruction_costs[index], format_),
                        instructions[index].address, instructions[index].text);
      }
    }
    return text;
  }

  int64_t total_;
  ValueFormat format_;
  const AssemblyListing& assembly_;
  SourceLister lister_;
  std::string out_;
};

// The sampled locations at the address that `expression` spells. If there are none, those of the
// routine around that address.
Result<std::vector<LocationId>> locations_named(const Selection& selection, const Query& query,
                                                std::string_view expression) {
  std::vector<LocationId> found;
  const std::optional<uint64_t> address =
      parse_uint(expression, expression.starts_with("0x") ? 16 : 10);
  if (!address || *address == 0) return found;
  for (const LocationId id : selection.profile.locations.ids()) {
    if (selection.profile.locations[id].address == *address) found.push_back(id);
  }
  if (!found.empty()) return found;
  TRY_ASSIGN(const AssemblyListing assembly,
             list_assembly(selection, query, *addresses_named(selection.profile, expression)));
  for (const RoutineCosts& routine : assembly.routines) {
    found.insert(found.end(), routine.locations.begin(), routine.locations.end());
  }
  return found;
}

// An address names the function that was compiled there, not those inlined into it.
Result<std::vector<FunctionCosts>> functions_to_weblist(const Selection& selection,
                                                        const Query& query,
                                                        std::string_view expression) {
  const Profile& profile = selection.profile;
  TRY_ASSIGN(const auto locations, locations_named(selection, query, expression));
  std::set<std::string_view> names;
  for (const LocationId id : locations) {
    const std::span<const Line> lines = profile.lines_of(id);
    if (!lines.empty()) names.insert(profile.text(profile.functions[lines.back().function].name));
  }
  const auto is_named = [&](const FunctionInFile& at) { return names.contains(at.name); };
  if (!names.empty()) {
    TRY_ASSIGN(LineCosts costs, line_costs(selection, query, {is_named}));
    if (!costs.functions.empty()) return std::move(costs.functions);
  }
  return matching_line_costs(selection, query, expression);
}

}  // namespace

Result<Report> weblist_report(const Query& query, std::string_view argument) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const auto functions, functions_to_weblist(selection, query, argument));
  const std::span<const FunctionCosts> hottest(functions.data(),
                                               std::min(functions.size(), kMaxWeblistAssemblies));
  TRY_ASSIGN(const AssemblyListing assembly,
             list_assembly(selection, query, addresses_of(selection.profile, hottest)));
  WeblistWriter writer(selection, query, assembly);
  for (const FunctionCosts& costs : functions) writer.add_function(costs);
  return Report{std::move(writer).finish()};
}

}  // namespace profscope
