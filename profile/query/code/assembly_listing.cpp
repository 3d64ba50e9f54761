#include "profile/query/code/assembly_listing.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "profile/base/text.h"

namespace profscope {
namespace {

// Where a routine lies in one mapping. A file may be mapped several times.
struct RoutinePlacement {
  uint64_t start;  // as the profile's addresses count
  size_t index;
};

using RoutinePlacements = Table<MappingId, std::vector<RoutinePlacement>>;

RoutinePlacements fetch_routines(const Profile& profile, const Query& query,
                                 std::span<const SampledAddress> addresses,
                                 AssemblyListing& listing) {
  std::map<MappingId, std::vector<uint64_t>> by_mapping;
  for (const SampledAddress& at : addresses) by_mapping[at.mapping].push_back(at.address);
  const AssemblySyntax syntax =
      query.options.intel_syntax ? AssemblySyntax::kIntel : AssemblySyntax::kDefault;

  RoutinePlacements placements(profile.mappings.size());
  std::map<std::tuple<std::string_view, std::string_view, uint64_t>, size_t> known;
  for (const auto& [id, wanted] : by_mapping) {
    if (query.environment.cancelled()) break;
    const MappedFile mapping = MappedFile::of(profile, id);
    Result<std::vector<Routine>> routines =
        query.environment.code == nullptr
            ? Error{"no machine code is available"}
            : query.environment.code->routines(mapping, wanted, syntax);
    if (!routines) {
      std::vector<std::string>& problems = listing.problems;
      const std::string& problem = routines.error().message;
      if (std::count(problems.begin(), problems.end(), problem) == 0) problems.push_back(problem);
      continue;
    }
    for (Routine& routine : *routines) {
      const auto [entry, is_new] = known.try_emplace(
          {mapping.file, mapping.build_id, routine.start}, listing.routines.size());
      placements[id].push_back({routine.start + routine.bias, entry->second});
      if (is_new) listing.routines.push_back({std::move(routine), mapping.file});
    }
  }
  return placements;
}

// The last item that starts at or before the address, or null.
template <class Item, class Start>
Item* last_starting_by(std::span<Item> items, uint64_t address, Start start) {
  const auto after = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return item.*start <= address; });
  return after == items.begin() ? nullptr : &after[-1];
}

// The profile may know lines that the binary does not.
void borrow_positions(const Profile& profile, LocationId location, Instruction& instruction) {
  if (!instruction.positions.empty() && instruction.positions.front().line != 0) return;
  if (profile.lines_of(location).empty()) return;
  instruction.positions.clear();
  for (const Line& line : profile.lines_of(location)) {
    const Function& function = profile.functions[line.function];
    instruction.positions.push_back({std::string(profile.text(function.name)),
                                     std::string(profile.text(function.file)), line.line});
  }
}

// With no build ID to check, a binary that was rebuilt shows by its lines.
struct LineAgreement {
  size_t same = 0;
  size_t different = 0;

  void compare(std::span<const Line> sampled, const Instruction& instruction) {
    if (sampled.empty() || instruction.positions.empty()) return;
    const int64_t line = instruction.positions.front().line;
    if (line != 0 && sampled.front().line != 0) ++(line == sampled.front().line ? same : different);
  }
};

void drop_other_builds(const std::map<std::string_view, LineAgreement>& by_binary,
                       AssemblyListing& listing) {
  for (const auto& [binary, lines] : by_binary) {
    if (lines.different <= lines.same) continue;
    listing.problems.push_back(
        fmt::format("{} is not the build that was profiled: {} of {} addresses are on other lines",
                    binary, lines.different, lines.same + lines.different));
    std::erase_if(listing.routines,
                  [other = binary](const RoutineCosts& listed) { return listed.binary == other; });
  }
}

std::string_view file_name_of(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace

std::vector<SampledAddress> addresses_of(const Profile& profile,
                                         std::span<const FunctionCosts> functions) {
  std::vector<SampledAddress> addresses;
  for (const FunctionCosts& function : functions) {
    for (const LocationId id : function.locations) {
      const Location& location = profile.locations[id];
      if (location.mapping == kNone<MappingId> || location.address == 0) continue;
      addresses.push_back({location.mapping, location.address});
    }
  }
  return addresses;
}

std::optional<std::vector<SampledAddress>> addresses_named(const Profile& profile,
                                                           std::string_view expression) {
  const auto address = parse_uint(expression, expression.starts_with("0x") ? 16 : 10);
  if (!address) return std::nullopt;
  std::vector<SampledAddress> addresses;
  for (const MappingId id : profile.mappings.ids()) {
    const Mapping& mapping = profile.mappings[id];
    if (mapping.start <= *address && (*address < mapping.limit || mapping.limit == 0)) {
      addresses.push_back({id, *address});
    }
  }
  return addresses;
}

Result<AssemblyListing> list_assembly(const Selection& selection, const Query& query,
                                      std::span<const SampledAddress> addresses) {
  const Profile& profile = selection.profile;
  AssemblyListing listing;
  RoutinePlacements placements = fetch_routines(profile, query, addresses, listing);

  // Each routine's counter is followed by those of its instructions.
  ChargeTable table;
  std::vector<size_t> first_counters;
  for (const RoutineCosts& listed : listing.routines) {
    first_counters.push_back(table.counter_count);
    table.counter_count += 1 + listed.routine.instructions.size();
  }
  TRY_ASSIGN(const Shared<FunctionVersions> versions, function_versions(query));
  std::map<std::string_view, LineAgreement> agreement;
  const auto charge = [&](LocationId id) {
    const Location& location = profile.locations[id];
    if (location.mapping == kNone<MappingId> || selection.node_table->frames[id].empty()) return;
    const RoutinePlacement* placement = last_starting_by<RoutinePlacement>(
        placements[location.mapping], location.address, &RoutinePlacement::start);
    if (placement == nullptr) return;
    RoutineCosts& listed = listing.routines[placement->index];
    std::vector<Instruction>& instructions = listed.routine.instructions;
    // A caller's address is one before its return address: inside the call.
    const uint64_t address = location.address - placement->start + listed.routine.start;
    auto* instruction = last_starting_by<Instruction>(instructions, address, &Instruction::address);
    if (instruction == nullptr || address >= listed.routine.end) return;
    if (profile.mappings[location.mapping].build_id == StringId::kEmpty) {
      agreement[listed.binary].compare(query.profile.lines_of(id), *instruction);
    }
    borrow_positions(profile, id, *instruction);
    const bool is_baseline =
        !versions->sampled_mappings.empty() && !versions->sampled_mappings[location.mapping].after;
    listed.is_baseline = is_baseline && (listed.is_baseline || listed.locations.empty());
    listed.locations.push_back(id);
    const size_t first = first_counters[placement->index];
    const auto offset = static_cast<size_t>(instruction - instructions.data());
    table.charges.items.push_back({id_at<CounterId>(first), true});
    table.charges.items.push_back({id_at<CounterId>(first + 1 + offset), true});
  };
  for (const LocationId id : profile.locations.ids()) {
    charge(id);
    table.charges.close_row();
  }

  TRY_ASSIGN(const auto costs, add_up_costs(selection, table, query.environment));
  auto cost = costs.begin();
  for (RoutineCosts& listed : listing.routines) {
    listed.cost = *cost++;
    const auto end = cost + static_cast<ptrdiff_t>(listed.routine.instructions.size());
    listed.instruction_costs.assign(cost, end);
    cost = end;
  }
  drop_other_builds(agreement, listing);
  std::erase_if(listing.routines, [](const RoutineCosts& listed) { return listed.cost.is_zero(); });
  std::stable_sort(listing.routines.begin(), listing.routines.end(),
                   [](const auto& a, const auto& b) { return a.cost.is_hotter_than(b.cost); });
  return listing;
}

bool holds_samples_of(const RoutineCosts& routine, const FunctionCosts& function) {
  return !routine.is_baseline &&
         std::any_of(function.locations.begin(), function.locations.end(), [&](LocationId id) {
           return std::binary_search(routine.locations.begin(), routine.locations.end(), id);
         });
}

std::vector<size_t> instructions_of_line(const Routine& routine, const FunctionInFile& function,
                                         int64_t line) {
  const auto has_position = [](const Instruction& instruction, auto fits) {
    return std::any_of(instruction.positions.begin(), instruction.positions.end(), fits);
  };
  const auto is_named = [&](const SourcePosition& at) { return at.function == function.name; };
  // The profile may have been symbolized elsewhere, with other folders and other forms of names.
  // Where the names agree, they keep out the lines of a neighbour that was inlined.
  const bool names_agree = std::any_of(
      routine.instructions.begin(), routine.instructions.end(),
      [&](const Instruction& instruction) { return has_position(instruction, is_named); });
  const auto is_on_line = [&](const SourcePosition& at) {
    return at.line == line && (!names_agree || is_named(at)) &&
           file_name_of(at.file) == file_name_of(function.written_file);
  };
  std::vector<size_t> found;
  for (size_t index = 0; index < routine.instructions.size(); ++index) {
    if (has_position(routine.instructions[index], is_on_line)) found.push_back(index);
  }
  return found;
}

}  // namespace profscope
