// Says which samples have names, and why the others have none.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profile/base/json_writer.h"
#include "profile/base/text.h"
#include "profile/query/select/selection.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/jit_names.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/resolve/symbolize.h"
#include "symbolize/support/location_names.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

constexpr double kWarningShare = 0.05;
constexpr double kRoundingError = 1e-9;

struct BinaryCoverage {
  BinarySearch search;
  double share = 0;    // of all samples: those whose innermost frame is here
  double unnamed = 0;  // of all samples
  size_t addresses = 0;
  size_t named_addresses = 0;
  bool has_lines = false;

  std::string name() const {
    return search.file.empty() ? "(no binary)" : printable(binary_name(search.file));
  }
  const std::string& build_id() const {
    return search.build_id.empty() ? search.found_build_id : search.build_id;
  }
  double resolved() const {
    if (share > 0) return 1 - unnamed / share;
    return static_cast<double>(named_addresses) / static_cast<double>(addresses);
  }
  bool was_absent() const {
    return std::all_of(search.attempts.begin(), search.attempts.end(),
                       [](const auto& attempt) { return attempt.outcome == "not found"; });
  }
};

bool location_has_name(const Profile& profile, LocationId id) {
  const std::string_view name = name_at(profile, id);
  return !name.empty() && !(is_placeholder_name(name) && profile.locations[id].address != 0);
}

// The share of the samples that each location is the innermost frame of.
Table<LocationId, double> leaf_shares(const Profile& profile) {
  Table<LocationId, double> shares(profile.locations.size());
  const Result<size_t> type = find_sample_type(profile, "");
  if (!type) return shares;
  Table<StackId, int64_t> weights(profile.stacks.size());
  for (const auto& chunk : profile.chunks) {
    const auto stacks = chunk->stacks.reader();
    const auto values = chunk->values[*type].reader();
    for (uint32_t row = 0; row < chunk->size(); ++row)
      weights[stacks[row]] += std::abs(values[row]);
  }
  double total = 0;
  for (const StackId id : weights.ids()) {
    const auto weight = static_cast<double>(weights[id]);
    total += weight;
    if (!profile.stacks[id].empty()) shares[profile.stacks[id].front()] += weight;
  }
  for (double& share : shares) share /= std::max(total, 1.0);
  return shares;
}

// Of the binaries that have locations, by falling share.
std::vector<BinaryCoverage> measure_coverage(const Profile& profile,
                                             const SymbolSearches& searches) {
  std::map<std::pair<std::string_view, std::string_view>, BinaryCoverage> by_file;
  for (const BinarySearch& search : searches) {
    by_file.try_emplace({search.file, search.build_id}, BinaryCoverage{search});
  }
  const bool has_argument =
      !searches.empty() && searches.front().argument != BinarySearch::Argument::kNone;
  const auto entry_of = [&](MappingId id) {
    const MappedFile mapping = MappedFile::of(profile, id);
    const auto [found, is_new] = by_file.try_emplace({mapping.file, mapping.build_id});
    BinaryCoverage& entry = found->second;
    if (is_new && has_argument) entry.search.argument = BinarySearch::Argument::kAnother;
    entry.search.file = mapping.file;
    entry.search.build_id = mapping.build_id;
    return &entry;
  };
  Table<MappingId, BinaryCoverage*> of_mapping;
  for (const MappingId id : profile.mappings.ids()) of_mapping.add(entry_of(id));
  BinaryCoverage* unmapped = entry_of(kNone<MappingId>);

  const Table<LocationId, double> shares = leaf_shares(profile);
  for (const LocationId id : profile.locations.ids()) {
    const MappingId mapping = profile.locations[id].mapping;
    BinaryCoverage& entry = mapping == kNone<MappingId> ? *unmapped : *of_mapping[mapping];
    const bool named = location_has_name(profile, id);
    entry.share += shares[id];
    entry.unnamed += named ? 0 : shares[id];
    entry.addresses += 1;
    entry.named_addresses += named ? 1 : 0;
    for (const Line& line : profile.lines_of(id)) entry.has_lines |= line.line != 0;
  }
  std::vector<BinaryCoverage> binaries;
  for (auto& [file, entry] : by_file) {
    if (entry.addresses > 0) binaries.push_back(std::move(entry));
  }
  std::stable_sort(binaries.begin(), binaries.end(),
                   [](const auto& a, const auto& b) { return a.share > b.share; });
  return binaries;
}

double unnamed_share(const std::vector<BinaryCoverage>& binaries) {
  double share = 0;
  for (const BinaryCoverage& binary : binaries) share += binary.unnamed;
  return share > 1 - kRoundingError ? 1 : share;
}

// Never rounded to all or nothing.
std::string share_text(double share) {
  if (share > kRoundingError && share < 0.01) return "<1%";
  if (share > 0.99 && share < 1 - kRoundingError) return ">99%";
  return fmt::format("{:.0f}%", std::abs(share) * 100);
}

std::string attempt_lines(const std::vector<BinarySearch::Attempt>& attempts) {
  constexpr size_t kWidestColumn = 60;
  size_t width = 0;
  for (const auto& attempt : attempts) {
    if (attempt.path.size() <= kWidestColumn) width = std::max(width, attempt.path.size());
  }
  std::string text;
  for (const auto& attempt : attempts) {
    text += fmt::format("  {:{}}  {}\n", printable(attempt.path), std::max<size_t>(width, 1),
                        printable(attempt.outcome));
  }
  return text;
}

// The files that were there, and the first of those that were not.
std::vector<BinarySearch::Attempt> telling_attempts(const BinarySearch& search) {
  constexpr size_t kMaxPresent = 4, kMaxAbsent = 2;
  std::vector<BinarySearch::Attempt> attempts;
  size_t present = 0;
  size_t absent = 0;
  for (const auto& attempt : search.attempts) {
    const bool is_absent = attempt.outcome == "not found";
    if (is_absent && contains(attempt.path, "/.build-id/")) continue;  // long, and rarely the cure
    if (is_absent ? ++absent <= kMaxAbsent : ++present <= kMaxPresent) {
      attempts.push_back(attempt);
    }
  }
  return attempts;
}

// Nothing here may ask for a first argument that was given: there is only one.
std::string_view advice_for(const BinarySearch& search) {
  using Argument = BinarySearch::Argument;
  const bool is_free = search.argument == Argument::kNone;
  if (is_kernel_image(search.file)) {
    return is_free ? "Pass vmlinux as the first argument, or a copy of /proc/kallsyms as -kallsyms."
                   : "Give the recorded kernel's vmlinux as -debug_file, or its /proc/kallsyms as "
                     "-kallsyms.";
  }
  if (is_jit_map(search.file)) {
    return "Have the JIT compiler write that map file (node --perf-basic-prof, python -X perf), "
           "and give a copy from elsewhere as -debug_file.";
  }
  if (search.file.starts_with('[') || search.file.starts_with("//anon")) {
    return "That code is in no file, so only the profiler can name it.";
  }
  const auto any = [&](auto test) {
    return std::any_of(search.attempts.begin(), search.attempts.end(), test);
  };
  if (any([](const auto& attempt) { return attempt.outcome == "not installed"; })) {
    return "Install llvm-symbolizer, or name its folder with -tools.";
  }
  if (!search.debug_path.empty()) {
    return is_free
               ? "Pass the debug file as the first argument, or add its folder to -debug_dirs."
               : "Give its debug file as -debug_file, or add that file's folder to -debug_dirs.";
  }
  const bool was_refused = any([](const auto& attempt) { return attempt.refused; });
  if (search.argument == Argument::kThis) {
    return was_refused ? "The given file was refused; -ignore_build_id uses it anyway."
                       : "The given file could not be read as a binary.";
  }
  if (search.file.empty() && !is_free)
    return "The profile does not say which file that code is in.";
  if (!is_free) return "Add the folder of the build that was profiled to PPROF_BINARY_PATH.";
  if (was_refused) {
    return "Pass the build that was profiled as the first argument, or use -ignore_build_id.";
  }
  return "Pass the binary as the first argument, or add its folder to PPROF_BINARY_PATH.";
}

// Where its names are from or how to get more, in a sentence, if that needs saying.
std::string_view remark_on(const BinaryCoverage& binary) {
  const BinarySearch& search = binary.search;
  if (search.file.empty() && binary.share == 0) return {};  // an unwinder's strays
  if (binary.resolved() < 1 - kWarningShare) return advice_for(search);
  if (!search.tool.empty()) return {};
  if (binary.has_lines || !search.file.starts_with('/'))
    return "The profile came with these names.";
  return "The profile came with names only; -symbolize=force reads lines from the binary.";
}

// "12% of samples in a, b, c and 37 more"
std::string summarize_binaries(const std::vector<BinaryCoverage>& binaries) {
  constexpr size_t kMaxNames = 3;
  std::vector<std::string> names;
  for (size_t index = 0; index < std::min(binaries.size(), kMaxNames); ++index) {
    names.push_back(binaries[index].name());
  }
  const size_t more = binaries.size() - names.size();
  return fmt::format("{} of samples in {}{}", share_text(unnamed_share(binaries)),
                     join(names, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string warning_for(std::vector<BinaryCoverage> binaries) {
  if (unnamed_share(binaries) <= kWarningShare) return {};
  std::erase_if(binaries, [](const BinaryCoverage& binary) { return binary.unnamed == 0; });
  std::stable_sort(binaries.begin(), binaries.end(),
                   [](const auto& a, const auto& b) { return a.unnamed > b.unnamed; });
  if (binaries.size() > 1 && std::all_of(binaries.begin(), binaries.end(),
                                         [](const auto& binary) { return binary.was_absent(); })) {
    return fmt::format(
        "no symbols for {}, which were not found; set PPROF_BINARY_PATH or -sysroot, or see "
        "-symbols",
        summarize_binaries(binaries));
  }
  const BinaryCoverage worst = std::move(binaries.front());
  binaries.erase(binaries.begin());
  const std::string& build_id = worst.build_id();
  std::string text = fmt::format(
      "{}no symbols for {} of samples{}\n{}  {}",
      worst.search.file.empty() ? "" : worst.name() + ": ", share_text(worst.unnamed),
      build_id.empty() ? "" : fmt::format(" (build ID {})", printable(build_id.substr(0, 8))),
      attempt_lines(telling_attempts(worst.search)), advice_for(worst.search));
  if (!binaries.empty()) {
    text += fmt::format("\n  Also unnamed: {}; see -symbols.", summarize_binaries(binaries));
  }
  return text;
}

}  // namespace

std::string symbols_text(const Profile& profile, const SymbolSearches& searches) {
  std::string text;
  for (const BinaryCoverage& binary : measure_coverage(profile, searches)) {
    const BinarySearch& search = binary.search;
    text += fmt::format(
        "{}{}: {} of samples, {} resolved ({} of {} addresses{}), {}\n", text.empty() ? "" : "\n",
        binary.name(), share_text(binary.share), share_text(binary.resolved()),
        binary.named_addresses, binary.addresses, search.tool.empty() ? "" : ", by " + search.tool,
        binary.build_id().empty() ? "no build ID" : "build ID " + printable(binary.build_id()));
    text += attempt_lines(search.attempts);
    if (!remark_on(binary).empty()) text += fmt::format("  {}\n", remark_on(binary));
  }
  return text;
}

std::string symbols_json(const Profile& profile, const SymbolSearches& searches) {
  const std::vector<BinaryCoverage> binaries = measure_coverage(profile, searches);
  JsonWriter json;
  const auto write_binary = [&](const BinaryCoverage& binary) {
    json.field("name", binary.name());
    json.field("file", binary.search.file);
    json.field("build_id", binary.build_id());
    json.field("share", binary.share);
    json.field("resolved", binary.resolved());
    json.field("code_path", binary.search.code_path);
    json.field("debug_path", binary.search.debug_path);
    json.field("tool", binary.search.tool);
    json.field("remark", remark_on(binary));
    json.array("attempts", [&] {
      for (const auto& attempt : binary.search.attempts) {
        json.object([&] {
          json.field("path", attempt.path);
          json.field("outcome", attempt.outcome);
          json.field("refused", attempt.refused);
        });
      }
    });
  };
  json.object([&] {
    json.field("unnamed_share", unnamed_share(binaries));
    json.field("warning", warning_for(binaries));
    json.array("binaries", [&] {
      for (const BinaryCoverage& binary : binaries) json.object([&] { write_binary(binary); });
    });
  });
  return json.take();
}

std::string symbols_warning(const Profile& profile, const SymbolSearches& searches) {
  // Most profiles come with every name, and need no pass over their samples.
  for (const LocationId id : profile.locations.ids()) {
    if (!location_has_name(profile, id)) return warning_for(measure_coverage(profile, searches));
  }
  return {};
}

}  // namespace profscope
