#include "symbolize/resolve/kernel_names.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "profile/host/files.h"
#include "profile/model/perf_marks.h"
#include "symbolize/object/addresses.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/support/location_names.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {
namespace {

bool is_placed_kernel_image(const MappedFile& mapping) {
  return is_kernel_image(mapping.file) && mapping.limit > mapping.start && mapping.start != 0;
}

// The kernel's image, if it has an address with no name.
MappingId unnamed_kernel_image(const Profile& profile) {
  for (const Location& location : profile.locations) {
    if (location.line_count == 0 && location.address >> 63 != 0 &&
        is_placed_kernel_image(MappedFile::of(profile, location.mapping))) {
      return location.mapping;
    }
  }
  return kNone<MappingId>;
}

}  // namespace

std::string running_kernel_build_id() {
  const Result<std::string> notes = read_file("/sys/kernel/notes");
  std::string_view rest = notes ? std::string_view(*notes) : "";
  const auto take = [&](size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(std::min(rest.size(), (size + 3) / 4 * 4));
    return taken;
  };
  for (Elf32_Nhdr note{}; rest.size() >= sizeof note;) {
    std::memcpy(&note, take(sizeof note).data(), sizeof note);
    const std::string_view owner = take(note.n_namesz);
    const std::string_view content = take(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return to_hex(content);
  }
  return {};
}

KernelNames::KernelNames(const Profile& profile, std::string path, std::vector<Symbol> symbols)
    : path_(std::move(path)) {
  for (const MappingId id : profile.mappings.ids()) {
    const MappedFile mapping = MappedFile::of(profile, id);
    slides_.add(is_placed_kernel_image(mapping) ? kernel_slide(mapping, symbols).value_or(0) : 0);
  }
  table_.emplace(std::move(symbols));
}

Result<KernelNames> KernelNames::find(const Profile& profile, const SymbolOptions& options) {
  if (!options.kallsyms.empty()) {
    TRY_ASSIGN(std::vector<Symbol> symbols, read_kallsyms(options.kallsyms));
    return KernelNames(profile, options.kallsyms, std::move(symbols));
  }
  const MappingId image = is_from_perf(profile) ? unnamed_kernel_image(profile) : kNone<MappingId>;
  const std::string_view build_id = MappedFile::of(profile, image).build_id;
  if (build_id.empty()) return KernelNames();
  const bool is_running = same_build_id(build_id, running_kernel_build_id());
  for (const std::string& path :
       {std::string(is_running ? "/proc/kallsyms" : ""), in_perf_cache(build_id, "kallsyms")}) {
    Result<std::vector<Symbol>> symbols = read_kallsyms(path);
    if (!symbols) continue;
    KernelNames names(profile, path, *std::move(symbols));
    // The image moves as a whole at each boot, but modules move by themselves. Their addresses are
    // also a secret, which an upload must not be able to probe.
    if (names.slides_[image] == 0 && options.is_local_recording) return names;
    for (const MappingId id : profile.mappings.ids()) {
      if (id != image) names.slides_[id].reset();
    }
    return names;
  }
  return KernelNames();
}

void KernelNames::name(const Profile& profile, bool force, std::vector<BinaryJob>& jobs) const {
  if (!table_) return;
  Table<MappingId, BinaryJob*> job_of(profile.mappings.size());
  for (BinaryJob& job : jobs) {
    for (const MappingId id : job.mappings) {
      if (job.frames.empty() && slides_[id]) job_of[id] = &job;
    }
  }
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    if (location.mapping == kNone<MappingId> || !wants_name(profile, id, force)) continue;
    BinaryJob* job = job_of[location.mapping];
    if (job == nullptr) continue;
    const Symbol* symbol = table_->find(location.address - *slides_[location.mapping]);
    if (symbol == nullptr) continue;
    if (job->frames.empty()) {
      job->search.attempts.push_back({path_, "has symbols, but no lines"});
      job->search.tool = "kallsyms";
    }
    job->named.emplace_back(id, job->frames.size());
    job->frames.push_back({{job->strings.intern(symbol->name)}});
  }
}

}  // namespace profscope
