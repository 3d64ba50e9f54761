#include "symbolize/resolve/binary_job.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "profile/base/text.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/support/location_names.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

// The argument is for the file with its build ID, or else with its name, or else the main binary.
void assign_argument(const std::string& argument, std::vector<BinaryJob>& jobs) {
  const std::string path = object_path_of(argument);
  std::string_view name = base_name(path);
  consume_suffix(name, ".debug");
  const Result<ObjectFile> object = open_object(path);
  const auto affinity = [&](const BinaryJob& job) {
    if (object && object->is_build(job.search.build_id)) return 2;
    return int{binary_name(job.search.file) == name ||
               (is_kernel_image(name) && is_kernel_image(job.search.file))};
  };
  for (BinaryJob& job : jobs) job.search.argument = BinarySearch::Argument::kAnother;
  BinaryJob& chosen = *std::ranges::max_element(jobs, {}, affinity);
  chosen.argument = argument;
  chosen.search.argument = BinarySearch::Argument::kThis;
}

void add_note(Profile& profile, std::string note) {
  if (std::count(profile.notes.begin(), profile.notes.end(), note) == 0) {
    profile.notes.push_back(std::move(note));
  }
}

// The user chose that file, so hears what became of it however the names turned out.
void report_on_argument(BinaryJob& job, Profile& profile) {
  const BinarySearch::Attempt& attempt = job.search.attempts.front();
  const std::string name = binary_name(job.search.file);
  const std::string& build_id = job.search.build_id;
  if (attempt.refused) {
    add_note(profile, fmt::format("{} was not used for {}{}: {}; -ignore_build_id uses it anyway",
                                  job.argument, name.empty() ? "the main binary" : printable(name),
                                  build_id.empty() ? ""
                                                   : fmt::format(" (build ID {})",
                                                                 printable(build_id.substr(0, 8))),
                                  attempt.outcome));
    return;
  }
  const Result<ObjectFile> object = open_object(attempt.path);
  if (!object) {
    add_note(profile, fmt::format("{} was not used: {}", job.argument, attempt.outcome));
    return;
  }
  if (is_kernel_image(job.search.file)) return;  // its name says where it was loaded
  if (attempt.outcome.ends_with(kUnchecked) && !base_name(attempt.path).starts_with(name)) {
    add_note(profile, fmt::format("{} is taken for {}; the profile has no build ID to check",
                                  job.argument, printable(name)));
  }
  // As in pprof, reports then name the given binary.
  if (!object->has_code && !name.empty()) return;
  job.search.file = job.argument;
  for (const MappingId id : job.mappings) {
    profile.mappings[id].file = profile.strings.intern(job.argument);
  }
}

}  // namespace

std::vector<BinaryJob> plan_jobs(const Profile& profile, const SymbolOptions& options) {
  std::vector<BinaryJob> jobs;
  std::map<std::pair<StringId, StringId>, size_t> job_of_file;
  for (const MappingId id : profile.mappings.ids()) {
    const Mapping& mapping = profile.mappings[id];
    const auto [entry, is_new] =
        job_of_file.try_emplace({mapping.file, mapping.build_id}, jobs.size());
    if (is_new) {
      BinarySearch& search = jobs.emplace_back().search;
      search.file = profile.text(mapping.file);
      search.build_id = profile.text(mapping.build_id);
    }
    jobs[entry->second].mappings.push_back(id);
  }
  if (!options.binary.empty() && !jobs.empty()) assign_argument(options.binary, jobs);
  return jobs;
}

void report_on_job(BinaryJob& job, bool is_forced, Profile& profile) {
  if (!job.argument.empty()) report_on_argument(job, profile);
  const BinarySearch& search = job.search;
  const auto is_rebuilt = [&](const auto& at) { return at.refused && at.path == search.file; };
  if (job.argument.empty() && search.code_path == in_perf_cache(search.build_id, "elf") &&
      std::ranges::any_of(search.attempts, is_rebuilt) && !search.code_path.empty()) {
    add_note(profile, fmt::format("{} has another build ID by now, so perf's copy of the recorded "
                                  "build is used; its source files may have changed too",
                                  printable(search.file)));
  }
  const auto rebuilt = std::ranges::find_if(search.attempts, is_rebuilt);
  // The names that came with the profile stay, so no warning of missing symbols would say this.
  if (is_forced && job.argument.empty() && search.debug_path.empty() &&
      rebuilt != search.attempts.end() && profile.mappings[job.mappings.front()].has_functions) {
    add_note(profile, fmt::format("{} was not used: {}", printable(search.file), rebuilt->outcome));
  }
  if (!job.search.doubt.empty()) {
    add_note(profile, fmt::format("{} may not be the build that was profiled: {}",
                                  printable(job.search.code_path), job.search.doubt));
  }
}

}  // namespace profscope
