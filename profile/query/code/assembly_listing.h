// Machine code, with the cost of each instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/code/line_costs.h"
#include "profile/query/options/code_provider.h"
#include "profile/query/totals/costs.h"

namespace profscope {

struct SampledAddress {
  MappingId mapping = kNone<MappingId>;
  uint64_t address = 0;
};

struct RoutineCosts {
  Routine routine;
  std::string_view binary;
  Cost cost;
  std::vector<Cost> instruction_costs;
  std::vector<LocationId> locations;  // in order
  bool is_baseline = false;  // only the baseline ran this binary, so its lines are an older text's
};

struct AssemblyListing {
  std::vector<RoutineCosts> routines;  // those with samples, the hottest first
  std::vector<std::string> problems;   // one for each binary that gave none
};

std::vector<SampledAddress> addresses_of(const Profile& profile,
                                         std::span<const FunctionCosts> functions);

// For a regular expression that is a number, such as 0x401136: that address, in each mapping that
// holds it.
std::optional<std::vector<SampledAddress>> addresses_named(const Profile& profile,
                                                           std::string_view expression);

// The routines that hold the addresses.
Result<AssemblyListing> list_assembly(const Selection& selection, const Query& query,
                                      std::span<const SampledAddress> addresses);

// Whether any of the function's samples lie in the routine, and its lines are the current text's.
bool holds_samples_of(const RoutineCosts& routine, const FunctionCosts& function);

// The indexes of the instructions that were compiled from that line, or from code inlined there.
std::vector<size_t> instructions_of_line(const Routine& routine, const FunctionInFile& function,
                                         int64_t line);

}  // namespace profscope
