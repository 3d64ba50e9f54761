#include "symbolize/resolve/symbolize.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "profile/base/text.h"
#include "profile/model/builder.h"
#include "profile/model/perf_marks.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/binary_job.h"
#include "symbolize/resolve/jit_names.h"
#include "symbolize/resolve/kernel_names.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/resolve/perf_addresses.h"
#include "symbolize/resolve/perf_names.h"
#include "symbolize/resolve/plt_stubs.h"
#include "symbolize/resolve/resolve.h"
#include "symbolize/support/location_names.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

using LocationsByMapping = Table<MappingId, std::vector<LocationId>>;

// The frame above an interruption may be at any instruction.
bool may_interrupt(const Profile& profile, LocationId id) {
  const bool is_in_kernel = profile.locations[id].address >> 63 != 0;
  return is_in_kernel || name_at(profile, id).starts_with("runtime.asyncPreempt");
}

// The locations that are callers in the first stacks, which are enough to tell builds apart.
Table<LocationId, uint8_t> some_callers(const Profile& profile) {
  constexpr size_t kMaxStacks = 10'000;
  Table<LocationId, uint8_t> is_caller(profile.locations.size());
  for (const StackId id : IdRange<StackId>{std::min(profile.stacks.size(), kMaxStacks)}) {
    const std::span<const LocationId> stack = profile.stacks[id];
    for (size_t depth = 1; depth < stack.size(); ++depth) {
      if (!may_interrupt(profile, stack[depth - 1])) is_caller[stack[depth]] = 1;
    }
  }
  return is_caller;
}

// Gives the bare addresses that have no mapping the one that holds them, or else one that stands
// for the main binary at the addresses that it was linked at.
void adopt_unmapped_locations(Profile& profile) {
  MappingId stand_in = kNone<MappingId>;
  for (const LocationId id : profile.locations.ids()) {
    Location& location = profile.locations[id];
    if (location.mapping != kNone<MappingId> || !wants_name(profile, id, false)) continue;
    if (stand_in == kNone<MappingId>) {
      Mapping main = profile.mappings.empty() ? Mapping() : profile.mappings[MappingId{0}];
      for (const Mapping& other : profile.mappings) {
        main.file_id = std::max(main.file_id, other.file_id);
      }
      stand_in = profile.mappings.add(
          {.file_id = main.file_id + 1, .file = main.file, .build_id = main.build_id});
    }
    location.mapping = stand_in;
    for (const MappingId other : profile.mappings.ids()) {
      const Mapping& mapping = profile.mappings[other];
      if (mapping.start <= location.address && location.address < mapping.limit) {
        location.mapping = other;
      }
    }
  }
}

class BinaryNamer {
 public:
  BinaryNamer(const Profile& profile, const SymbolOptions& options,
              const Table<LocationId, uint8_t>& is_caller)
      : profile_(profile),
        options_(options),
        locations_(profile.mappings.size()),
        is_caller_(is_caller) {
    for (const LocationId id : profile.locations.ids()) {
      const MappingId mapping = profile.locations[id].mapping;
      if (mapping != kNone<MappingId>) locations_[mapping].push_back(id);
    }
  }

  void run(BinaryJob& job) const {
    if (is_jit_map(job.search.file) && job.argument.empty()) return name_jit_code(job);
    const MappingId busiest = *std::max_element(
        job.mappings.begin(), job.mappings.end(),
        [&](MappingId a, MappingId b) { return locations_[a].size() < locations_[b].size(); });
    if (locations_[busiest].empty() && job.argument.empty()) return;
    const bool is_perf = is_from_perf(profile_);
    std::vector<uint64_t> sampled;
    std::vector<uint64_t> callers;
    for (const LocationId id : locations_[busiest]) {
      const uint64_t address = profile_.locations[id].address;
      if (address != 0) sampled.push_back(address);
      if (address != 0 && is_caller_[id] != 0) {
        callers.push_back(is_perf ? address_as_printed(profile_.mappings[busiest], address)
                                  : address);
      }
    }
    const bool needed = needs_names(job);
    BinaryWanted wanted{MappedFile::of(profile_, busiest), sampled, callers, {}, needed};
    if (!job.argument.empty()) wanted.given = {job.argument};
    const LocatedBinary binary = locate_binary(wanted, options_, job.search.attempts);
    if (is_perf && binary.debug && refuse_by_names(binary, busiest, job)) return;
    if (needed || !job.argument.empty()) job.search.doubt = binary.doubt;
    if (binary.code) job.search.code_path = binary.code->path;
    if (!binary.debug) return;
    job.search.debug_path = binary.debug->path;
    job.search.found_build_id = binary.debug->build_id;
    if (needed) resolve(binary, job);
  }

 private:
  bool refuse_by_names(const LocatedBinary& binary, MappingId mapping, BinaryJob& job) const {
    if (!job.search.build_id.empty() || options_.ignore_build_id) return false;
    const Status verdict = check_perf_names(profile_, mapping, locations_[mapping], binary);
    if (verdict) return false;
    for (BinarySearch::Attempt& attempt : job.search.attempts) {
      if (attempt.path != binary.layout()->path && attempt.path != binary.debug->path) continue;
      attempt = {attempt.path, verdict.error().message, true};
    }
    return true;
  }

  // perf has already tried the files of the machine that it ran on, so here only a given one helps.
  bool needs_name(const BinaryJob& job, LocationId id) const {
    const bool is_given =
        !job.argument.empty() || !options_.debug_dirs.empty() || !options_.debug_files.empty();
    const bool retry = is_given && is_placeholder_name(name_at(profile_, id));
    return wants_name(profile_, id, options_.force || retry);
  }

  bool needs_names(const BinaryJob& job) const {
    return std::any_of(job.mappings.begin(), job.mappings.end(), [&](MappingId mapping) {
      return std::any_of(locations_[mapping].begin(), locations_[mapping].end(),
                         [&](LocationId id) { return needs_name(job, id); });
    });
  }

  void name_jit_code(BinaryJob& job) const {
    std::vector<std::pair<uint64_t, LocationId>> addresses;
    for (const MappingId mapping : job.mappings) {
      for (const LocationId id : locations_[mapping]) {
        if (needs_name(job, id)) addresses.emplace_back(profile_.locations[id].address, id);
      }
    }
    name_from_jit_map(std::move(addresses), options_, job);
  }

  void resolve(const LocatedBinary& binary, BinaryJob& job) const {
    std::vector<std::pair<BinaryAddress, LocationId>> wanted;
    size_t outside = 0;
    for (const MappingId mapping : job.mappings) {
      const AddressTranslator translator(MappedFile::of(profile_, mapping), *binary.layout());
      for (const LocationId id : locations_[mapping]) {
        if (!needs_name(job, id)) continue;
        const auto address = translator.translate(profile_.locations[id].address);
        if (address) wanted.emplace_back(*address, id);
        outside += address ? 0 : 1;
      }
    }
    if (outside > wanted.size()) {
      job.search.attempts.push_back(
          {binary.layout()->path,
           fmt::format("{} sampled addresses are outside its code", outside)});
    }
    if (wanted.empty()) return;

    // In order, the tools work through one compilation unit at a time.
    std::sort(wanted.begin(), wanted.end());
    std::vector<BinaryAddress> addresses;
    for (const auto& [address, id] : wanted) {
      if (addresses.empty() || addresses.back() != address) addresses.push_back(address);
      job.named.emplace_back(id, addresses.size() - 1);
    }
    Resolution resolution =
        resolve_addresses(binary, addresses, Tools(options_.tools), options_.fast);
    if (binary.code && is_from_perf(profile_))
      name_plt_stubs(binary.code->path, addresses, resolution);
    job.frames = std::move(resolution.frames);
    job.strings = std::move(resolution.strings);
    job.search.tool = std::move(resolution.tool);
    job.search.attempts.insert(job.search.attempts.end(), resolution.failures.begin(),
                               resolution.failures.end());
  }

  const Profile& profile_;
  const SymbolOptions& options_;
  LocationsByMapping locations_;
  const Table<LocationId, uint8_t>& is_caller_;
};

void store_names(const BinaryJob& job, ProfileBuilder& builder) {
  Profile& profile = builder.profile();
  Table<StringId, StringId> in_profile(job.strings.size());
  for (const StringId id : in_profile.ids()) {
    std::string_view text = job.strings[id];
    consume_suffix(text, ".abi0");  // Go's own profiles name assembly functions without it
    in_profile[id] = builder.string(text);
  }
  const bool is_jit = is_jit_map(job.search.file);
  std::vector<Line> lines;
  for (const auto& [id, index] : job.named) {
    if (job.frames[index].empty()) continue;
    Mapping& mapping = profile.mappings[profile.locations[id].mapping];
    lines.clear();
    for (const ResolvedFrame& frame : job.frames[index]) {
      const StringId name = in_profile[frame.function];
      // With no system name, a JIT's name is not shortened as if it were C++.
      const FunctionId function = builder.function({.name = name,
                                                    .system_name = is_jit ? StringId::kEmpty : name,
                                                    .file = in_profile[frame.file],
                                                    .start_line = frame.start_line});
      lines.push_back({function, frame.line, frame.column});
      mapping.has_filenames |= frame.file != StringId::kEmpty;
      mapping.has_line_numbers |= frame.line != 0;
    }
    mapping.has_functions = mapping.has_inline_frames = true;
    profile.set_lines(id, lines);
    profile.locations[id].is_folded = false;
  }
}

}  // namespace

Result<SymbolSearches> symbolize(Profile& profile, const SymbolOptions& options,
                                 Executor& executor) {
  if (!options.binary.empty() || !options.kallsyms.empty()) adopt_unmapped_locations(profile);

  std::vector<BinaryJob> jobs = plan_jobs(profile, options);
  const Table<LocationId, uint8_t> is_caller = some_callers(profile);
  if (is_from_perf(profile)) settle_perf_addresses(profile, jobs, is_caller, options);
  const BinaryNamer namer(profile, options, is_caller);
  Result<KernelNames> kernel = Error();
  executor.for_each(jobs.size() + 1, [&](size_t index, size_t) {
    if (index < jobs.size()) return namer.run(jobs[index]);
    kernel = KernelNames::find(profile, options);
  });
  TRY(kernel);
  kernel->name(profile, options.force, jobs);

  if (std::any_of(jobs.begin(), jobs.end(), [](const auto& job) { return !job.named.empty(); })) {
    ProfileBuilder builder(std::move(profile));
    for (const BinaryJob& job : jobs) store_names(job, builder);
    profile = std::move(builder).finish();
  }
  SymbolSearches searches;
  for (BinaryJob& job : jobs) {
    report_on_job(job, options.force, profile);
    searches.push_back(std::move(job.search));
  }
  return searches;
}

}  // namespace profscope
