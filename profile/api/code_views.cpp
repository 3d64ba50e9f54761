// The source and disasm views. See docs/sources.md.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profile/api/fields.h"
#include "profile/api/views.h"
#include "profile/base/text.h"
#include "profile/query/code/assembly_listing.h"
#include "profile/query/code/source_listing.h"

namespace profscope {
namespace {

constexpr int64_t kDefaultListings = 10;

// A key is a node's at the query's granularity, or else a function's, as these views write it.
FunctionChoice functions_of_key(const Selection& selection, std::string_view key) {
  for (const Node& node : selection.nodes()) {
    if (node_key(node.label()) != key) continue;
    return {[node](const FunctionInFile& function) {
      if (node.name.empty()) return !node.file.empty() && function.file == node.file;
      return function.name == node.name && (node.file.empty() || function.file == node.file);
    }};
  }
  return {[key](const FunctionInFile& function) { return node_key(function.name) == key; }};
}

Result<LineCosts> chosen_line_costs(const Selection& selection, const Query& query,
                                    const Parameters& parameters) {
  FunctionChoice choice;
  if (const std::string_view key = parameters.text("key"); !key.empty()) {
    choice = functions_of_key(selection, key);
  } else if (const std::string_view match = parameters.text("match"); !match.empty()) {
    TRY_ASSIGN(choice, functions_matching(query, match));
  }
  TRY_ASSIGN(const int64_t limit, parameters.integer("limit", kDefaultListings, 1));
  choice.limit = static_cast<size_t>(limit);
  return line_costs(selection, query, choice);
}

// By cumulative value: with inlining, a hot line may have no flat value of its own.
int64_t hottest_line(const FunctionCosts& costs) {
  const auto heat = [](const LineCost& at) {
    return std::pair(at.line != 0 && !at.is_baseline, std::abs(at.cost.cum()));
  };
  const auto hottest =
      std::max_element(costs.lines.begin(), costs.lines.end(),
                       [&](const LineCost& a, const LineCost& b) { return heat(a) < heat(b); });
  return hottest == costs.lines.end() ? 0 : hottest->line;
}

class CodeJson {
 public:
  CodeJson(JsonWriter& json, const Selection& selection, const Query& query)
      : json_(json), selection_(selection), lister_(selection.profile, query.environment.code) {}

  void write_function(const FunctionCosts& costs) {
    const SourceListing listing = lister_.list(costs);
    write_identity(costs.function);
    write_cost(json_, costs.cost, selection_.is_comparison);
    json_.field("hottest_line", hottest_line(costs));
    json_.field("has_addresses", !addresses_of(selection_.profile, {&costs, 1}).empty());
    json_.field("local_file", listing.source->local_path);
    json_.column("tried", listing.source->tried);
    json_.column("ties", listing.source->ties);
    json_.field("problem", listing.problem);
    json_.field("warning", listing.warning);
    if (selection_.is_comparison) {
      constexpr std::string_view kAlignments[] = {"", "first_line", "diff", "apart"};
      json_.field("alignment", kAlignments[static_cast<size_t>(costs.alignment)]);
      json_.field("base_revision", listing.source->diff.revision);
      json_.field("mismatch", costs.mismatch);
      json_.field("edited", costs.is_edited);
    }
    json_.array("lines", [&] {
      for (const SourceListing::Row& row : listing.rows)
        json_.object([&] { write_row(row, costs); });
    });
  }

  // `kept` are indexes of its instructions.
  void write_routine(const RoutineCosts& listed, std::span<const size_t> kept) {
    json_.field("name", listed.routine.name);
    json_.field("binary", listed.binary);
    write_cost(json_, listed.cost, selection_.is_comparison);
    json_.array("instructions", [&] {
      for (size_t at = 0; at < kept.size(); ++at) {
        json_.object([&] {
          write_instruction(listed.routine.instructions[kept[at]], listed);
          write_cost(json_, listed.instruction_costs[kept[at]], selection_.is_comparison);
          json_.field("gap", at > 0 && kept[at] != kept[at - 1] + 1);
        });
      }
    });
  }

 private:
  void write_identity(const FunctionInFile& function) {
    write_node_names(json_, Node{.name = function.name});
    json_.field("file", function.file);
  }

  void write_line(int64_t number, const std::string* text, const Cost& cost) {
    json_.field("line", number);
    if (text != nullptr) {
      json_.field("text", *text);
    } else {
      json_.key("text").raw("null");
    }
    write_cost(json_, cost, selection_.is_comparison);
  }

  void write_row(const SourceListing::Row& row, const FunctionCosts& costs) {
    write_line(row.number, row.text, row.cost());
    if (row.edit != LineEdit::kNone) json_.field("edit", line_edit_name(row.edit));
    json_.array("inlined", [&] {
      if (row.sampled == nullptr) return;
      for (const InlinedCost& inlined : row.sampled->inlined) {
        json_.object([&] {
          write_identity(inlined.function);
          json_.field("depth", inlined.depth);
          if (inlined.is_baseline) json_.field("baseline", true);
          write_line(inlined.line, lister_.text_of(inlined, costs), inlined.cost);
        });
      }
    });
  }

  void write_instruction(const Instruction& instruction, const RoutineCosts& listed) {
    const SourcePosition position =
        instruction.positions.empty() ? SourcePosition() : instruction.positions.front();
    json_.field("address", fmt::format("{:#x}", instruction.address));
    json_.field("text", instruction.text);
    json_.field("function", position.function);
    json_.field("file", position.file);
    json_.field("line", position.line);
    const std::string* source =
        listed.is_baseline ? nullptr : lister_.text_at(position, listed.locations.front());
    json_.field("source", source != nullptr ? trim(*source) : "");
  }

  JsonWriter& json_;
  const Selection& selection_;
  SourceLister lister_;
};

// All of them if `line` is negative.
std::vector<size_t> shown_instructions(const RoutineCosts& listed,
                                       std::span<const FunctionCosts> functions, int64_t line) {
  std::vector<size_t> shown;
  if (line < 0) {
    shown.resize(listed.routine.instructions.size());
    std::iota(shown.begin(), shown.end(), size_t{0});
    return shown;
  }
  if (listed.is_baseline) return shown;
  for (const FunctionCosts& costs : functions) {
    const std::vector<size_t> own = instructions_of_line(listed.routine, costs.function, line);
    shown.insert(shown.end(), own.begin(), own.end());
  }
  std::sort(shown.begin(), shown.end());
  shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  return shown;
}

}  // namespace

Status source_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const LineCosts costs, chosen_line_costs(selection, query, parameters));
  write_summary(json, selection);
  json.field("function_count", costs.function_count);
  CodeJson writer(json, selection, query);
  json.array("functions", [&] {
    for (const FunctionCosts& function : costs.functions) {
      json.object([&] { writer.write_function(function); });
    }
  });
  return {};
}

Status disasm_view(const Query& query, const Parameters& parameters, JsonWriter& json) {
  TRY_ASSIGN(const int64_t line, parameters.integer("line", -1, -1));
  TRY_ASSIGN(const int64_t index, parameters.integer("listing", -1, -1));
  TRY_ASSIGN(const Selection selection, select_samples(query));
  TRY_ASSIGN(const LineCosts costs, chosen_line_costs(selection, query, parameters));
  std::span<const FunctionCosts> functions = costs.functions;
  if (index >= static_cast<int64_t>(functions.size())) {
    return fail("listing={} is out of range: there are {}", index, functions.size());
  }
  if (index >= 0) functions = functions.subspan(static_cast<size_t>(index), 1);
  const std::vector<SampledAddress> addresses =
      addresses_named(selection.profile, parameters.text("match"))
          .value_or(addresses_of(selection.profile, functions));
  TRY_ASSIGN(const AssemblyListing listing, list_assembly(selection, query, addresses));

  write_summary(json, selection);
  json.field("function_count", costs.function_count);
  json.column("problems", listing.problems);
  CodeJson writer(json, selection, query);
  json.array("routines", [&] {
    for (const RoutineCosts& listed : listing.routines) {
      const std::vector<size_t> kept = shown_instructions(listed, functions, line);
      if (!kept.empty()) json.object([&] { writer.write_routine(listed, kept); });
    }
  });
  return {};
}

}  // namespace profscope
