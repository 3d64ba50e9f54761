#include "symbolize/resolve/locate.h"

#include <sys/utsname.h>

#include <algorithm>
#include <set>
#include <utility>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "symbolize/object/addresses.h"
#include "symbolize/object/call_sites.h"
#include "symbolize/support/paths.h"
#include "symbolize/support/tools.h"

namespace profscope {
namespace {

constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug";
constexpr std::string_view kInsideDsym = "Contents/Resources/DWARF";

// The path that a mapping stands for: none for [vdso], anonymous memory or a URL.
std::string path_of_mapping(std::string_view file) {
  consume_suffix(file, " (deleted)");
  if (file.starts_with('[') || file.starts_with("//anon") || contains(file, "://")) return {};
  std::string path(file);
  if (path.size() > 2 && path[1] == ':') {
    path.erase(0, 2);
    std::replace(path.begin(), path.end(), '\\', '/');
  }
  return path;
}

// "ab/cdef"
std::string split_build_id(std::string_view id) {
  return to_lower(fmt::format("{}/{}", id.substr(0, 2), id.substr(2)));
}

bool same_code_layout(const ObjectFile& left, const ObjectFile& right) {
  return std::equal(left.segments.begin(), left.segments.end(), right.segments.begin(),
                    right.segments.end(), [](const CodeSegment& a, const CodeSegment& b) {
                      return a.address == b.address && a.size == b.size;
                    });
}

int naming_power(const ObjectFile& object) {
  return object.has_lines ? 2 : int{object.has_symbols};
}

std::string_view describe_content(const ObjectFile& object) {
  if (object.has_lines) return object.has_code ? "has debug information" : "debug file";
  if (object.has_go_table) return "has Go's line table";
  return object.has_symbols ? "has symbols, but no lines" : "stripped";
}

class BinaryLocator {
 public:
  BinaryLocator(const BinaryWanted& wanted, const SymbolOptions& options,
                std::vector<BinarySearch::Attempt>& attempts)
      : wanted_(wanted),
        options_(options),
        attempts_(attempts),
        path_(path_of_mapping(wanted.mapping.file)),
        name_(is_kernel_image(wanted.mapping.file) ? "vmlinux" : binary_name(path_)),
        build_id_(wanted.mapping.build_id) {
    for (const std::string& list : options.debug_dirs) {
      for (std::string& folder : split_path_list(list)) debug_dirs_.push_back(std::move(folder));
    }
    debug_roots_ = debug_dirs_;
    debug_roots_.push_back(join_path(options.sysroot, kSystemDebugFolder));
    debug_roots_.emplace_back(kSystemDebugFolder);
  }

  LocatedBinary run() && {
    if (build_id_.empty() && !wanted_.given.empty()) learn_build_id();
    for (const std::string& path : wanted_.given) consider(object_path_of(path));
    try_binary_path();
    try_own_path();
    try_offered_files();
    try_build_id_folders();
    try_perf_cache();
    try_beside_binary();
    try_debuginfod();
    if (found_.debug && !found_.debug->shared_debug_link.empty()) find_shared_debug_file();
    return std::move(found_);
  }

 private:
  bool has_lines() const { return found_.debug && found_.debug->has_lines; }
  bool has_build_id() const { return is_hex_build_id(build_id_); }

  CallEvidence weigh(const ObjectFile& object) const {
    return weigh_callers(wanted_.mapping, object, wanted_.callers);
  }

  // If the file that the profile names is evidently the profiled build, a given file must match it,
  // unless that is as evident.
  void learn_build_id() {
    const Result<ObjectFile> named = open_object(join_path(options_.sysroot, path_));
    if (!named || !weigh(*named).confirms()) return;
    const Result<ObjectFile> given = open_object(wanted_.given.front());
    if (given && !weigh(*given).confirms()) build_id_ = named->build_id;
  }

  void consider(const std::string& path) {
    if ((found_.code && has_lines()) || !seen_.insert(clean_path(path)).second) return;
    Result<ObjectFile> object = open_object(path, build_id_);
    if (!object) return attempts_.push_back({path, object.error().message});
    const Status verdict = check(*object);
    if (!verdict && !options_.ignore_build_id) {
      return attempts_.push_back({path, verdict.error().message, true});
    }
    std::string outcome(describe_content(*object));
    if (!verdict) {
      outcome += fmt::format("; {}, but is used", verdict.error().message);
    } else if (build_id_.empty() && found_.layout() == nullptr) {
      const CallEvidence calls = weigh(*object);
      if (calls.casts_doubt()) found_.doubt = calls.describe_misses();
      if (!calls.confirms())
        outcome.append("; ").append(calls.casts_doubt() ? found_.doubt : kUnchecked);
    }
    attempts_.push_back({path, std::move(outcome)});

    // Whatever else is used must belong to this file.
    if (found_.layout() == nullptr) build_id_ = object->build_id;
    if (!found_.code && object->has_code) found_.code = *object;
    if (!found_.debug || naming_power(*object) > naming_power(*found_.debug)) {
      found_.debug = *std::move(object);
    }
  }

  Status check(const ObjectFile& object) const {
    // Go writes a file name and a date as the build ID of a Windows binary.
    const bool comparable = object.format != ObjectFile::Format::kPe || has_build_id();
    if (!build_id_.empty() && comparable) {
      if (object.is_build(build_id_)) return {};
      const std::string& own = object.build_id.empty() ? object.go_build_id : object.build_id;
      if (own.empty()) return fail("has no build ID, so does not match");
      return fail("build ID {} does not match", printable(own.substr(0, 8)));
    }
    if (found_.code && !found_.code->debug_link.empty()) {
      TRY_ASSIGN(const uint32_t crc, file_crc(object.path));
      if (crc == found_.code->debug_link_crc) return {};
      return fail("CRC {:08x} does not match", crc);
    }
    if (found_.layout() != nullptr) {
      if (same_code_layout(object, *found_.layout())) return {};
      return fail("its code does not match that of {}", found_.layout()->path);
    }
    TRY(check_addresses(object));
    return check_callers(object);
  }

  // Every machine has its own build at a system library's path. A program's own binary is only
  // doubted, since a tracer may record callers otherwise than by their return addresses.
  Status check_callers(const ObjectFile& object) const {
    const bool is_system_file = path_.starts_with("/usr/lib") || path_.starts_with("/lib");
    if (!is_system_file && base_name(object.path).starts_with(name_)) return {};
    const CallEvidence calls = weigh(object);
    if (!calls.contradicts()) return {};
    return fail("does not match: {}", calls.describe_misses());
  }

  // Unwinders produce a few stray addresses, so not all need fit.
  Status check_addresses(const ObjectFile& object) const {
    const AddressTranslator translator(wanted_.mapping, object);
    const auto outside = static_cast<size_t>(
        std::count_if(wanted_.addresses.begin(), wanted_.addresses.end(),
                      [&](uint64_t address) { return !translator.translate(address); }));
    if (outside * 3 <= wanted_.addresses.size()) return {};
    if (wanted_.mapping.start == 0 && wanted_.mapping.limit == UINT64_MAX &&
        !object.has_fixed_address) {
      return fail("the profile does not say where it was loaded (perf script needs -F +dsoff)");
    }
    return fail("does not match: {} of {} sampled addresses are outside its code", outside,
                wanted_.addresses.size());
  }

  // pprof's layouts.
  void try_binary_path() {
    std::vector<std::string> folders = split_path_list(environment_variable("PPROF_BINARY_PATH"));
    if (folders.empty()) {
      const std::string usual = join_path(environment_variable("HOME"), "pprof/binaries");
      if (path_exists(usual)) folders.push_back(usual);
    }
    for (const std::string& folder : folders) {
      const auto under = [&](std::string_view rest) { consider(join_path(folder, rest)); };
      if (has_build_id()) {
        const std::string id = build_id_;
        if (!name_.empty()) under(join_path(id, name_));
        for (const std::string& path : list_folder(join_path(folder, id))) consider(path);
        under(join_path(path_.empty() ? wanted_.mapping.file : path_, id));
        under(split_build_id(id) + ".debug");
      }
      if (!name_.empty()) under(name_);
      if (path_.empty()) continue;
      under(path_);
      under(path_ + ".debug");
      under(fmt::format("{}/.debug/{}.debug", folder_of(path_), name_));
      under(join_path(kSystemDebugFolder, path_ + ".debug"));
    }
  }

  void try_own_path() {
    if (!path_.empty()) consider(join_path(options_.sysroot, path_));
    // Only a build ID makes it safe to guess.
    if (build_id_.empty() || found_.code) return;
    if (!path_.empty()) consider(path_);
    if (!name_.empty()) consider("./" + name_);
    if (utsname system{}; name_ == "vmlinux" && ::uname(&system) == 0) {
      const std::string_view release = system.release;
      consider(fmt::format("{}/boot/vmlinux-{}", kSystemDebugFolder, release));
      consider(fmt::format("{}/lib/modules/{}/vmlinux", kSystemDebugFolder, release));
      consider(fmt::format("/boot/vmlinux-{}", release));
    }
  }

  // These were offered to every mapping, so most are simply another's.
  void try_offered_files() {
    for (const std::string& offered : options_.debug_files) {
      const std::string path = object_path_of(offered);
      const Result<ObjectFile> object = open_object(path, build_id_);
      const bool same_id = object && !build_id_.empty() && object->is_build(build_id_);
      const std::string_view name = base_name(path);
      if (same_id || name == name_ || name == name_ + ".debug") consider(path);
    }
  }

  // GDB's places for the .gnu_debuglink name and for NAME.debug, and a .dSYM.
  void try_beside_binary() {
    if (has_lines()) return;
    std::vector<std::string> binaries;
    if (found_.code) binaries = {found_.code->path, real_path(found_.code->path)};
    if (found_.code && real_path(folder_of(binaries[0])) == folder_of(binaries[1])) {
      binaries.pop_back();
    }
    if (!path_.empty()) binaries.push_back(join_path(options_.sysroot, path_));
    if (!found_.code && has_build_id() && !name_.empty()) binaries.push_back("./" + name_);

    for (const std::string& binary : binaries) {
      const std::string name(base_name(binary));
      if (found_.code && !found_.code->debug_link.empty()) {
        try_debug_name(binary, found_.code->debug_link);
      }
      const bool is_apple = found_.code && found_.code->format == ObjectFile::Format::kMachO;
      if (!is_apple) try_debug_name(binary, name + ".debug");
      if (is_apple || path_exists(binary + ".dSYM")) consider(object_path_of(binary + ".dSYM"));
      for (const std::string& folder : debug_dirs_) {
        for (const std::string& path :
             {join_path(folder, name), join_path(folder, name + ".dSYM")}) {
          if (path_exists(path)) consider(object_path_of(path));
        }
      }
    }
  }

  void try_debug_name(const std::string& binary, const std::string& name) {
    if (has_lines()) return;
    const std::string folder = folder_of(binary);
    consider(join_path(folder, name));
    consider(join_path(folder, ".debug/" + name));
    for (const std::string& root : debug_dirs_) consider(join_path(root, name));
    for (const std::string& root : debug_roots_) {
      consider(join_path(join_path(root, real_path(folder)), name));
      if (path_.starts_with('/')) consider(join_path(join_path(root, folder_of(path_)), name));
    }
  }

  void try_build_id_folders() {
    if (!has_build_id()) return;
    for (const std::string& root : debug_roots_) {
      const std::string stem = join_path(root, ".build-id/" + split_build_id(build_id_));
      if (!has_lines()) consider(stem + ".debug");
      if (!found_.code && path_exists(stem)) consider(stem);
    }
  }

  void try_perf_cache() {
    for (const std::string_view kind : {"elf", "vdso", "debug"}) {
      const std::string path = in_perf_cache(build_id_, kind);
      if ((kind == "debug" || !found_.code) && path_exists(path)) consider(path);
    }
  }

  std::optional<std::string> download(std::string_view kind, std::string_view build_id) {
    if (!wanted_.may_download || !debuginfod_enabled()) return std::nullopt;
    Result<std::string> path = fetch_from_debuginfod(Tools(options_.tools), kind, build_id);
    if (path) return *std::move(path);
    attempts_.push_back({fmt::format("debuginfod ({})", kind), path.error().message});
    return std::nullopt;
  }

  void try_debuginfod() {
    if (!has_build_id()) return;
    if (!has_lines()) {
      if (const auto path = download("debuginfo", build_id_)) consider(*path);
    }
    if (!found_.code) {
      if (const auto path = download("executable", build_id_)) consider(*path);
    }
  }

  void find_shared_debug_file() {
    const std::string& link = found_.debug->shared_debug_link;
    const std::string& id = found_.debug->shared_debug_id;
    const std::string home = folder_of(real_path(found_.debug->path));
    std::vector<std::string> paths = {
        join_path(link.starts_with('/') ? options_.sysroot : home, link),
        join_path(home, base_name(link))};
    for (const std::string& root : debug_roots_) {
      if (const size_t at = link.find("/.dwz/"); at != std::string::npos) {
        paths.push_back(root + link.substr(at));
      }
      if (is_hex_build_id(id))
        paths.push_back(root + "/.build-id/" + split_build_id(id) + ".debug");
    }
    if (std::any_of(paths.begin(), paths.end(), [&](auto& at) { return accept_shared(at); }))
      return;
    if (const auto path = download("debuginfo", id)) accept_shared(*path);
  }

  bool accept_shared(const std::string& path) {
    if (!seen_.insert(clean_path(path)).second) return false;
    const Result<ObjectFile> object = open_object(path);
    if (!object) {
      attempts_.push_back({path, object.error().message});
    } else if (!same_build_id(object->build_id, found_.debug->shared_debug_id)) {
      attempts_.push_back({path, "shared debug file of another build", true});
    } else {
      attempts_.push_back({path, "shared debug file"});
      found_.shared_debug_path = object->path;
    }
    return !found_.shared_debug_path.empty();
  }

  const BinaryWanted& wanted_;
  const SymbolOptions& options_;
  std::vector<BinarySearch::Attempt>& attempts_;
  const std::string path_;
  const std::string name_;
  std::string build_id_;
  std::vector<std::string> debug_dirs_;
  std::vector<std::string> debug_roots_;  // those and the system's
  std::set<std::string> seen_;
  LocatedBinary found_;
};

}  // namespace

LocatedBinary locate_binary(const BinaryWanted& wanted, const SymbolOptions& options,
                            std::vector<BinarySearch::Attempt>& attempts) {
  return BinaryLocator(wanted, options, attempts).run();
}

std::string object_path_of(const std::string& argument) {
  if (!clean_path(argument).ends_with(".dSYM")) return argument;
  const std::vector<std::string> files = list_folder(join_path(argument, kInsideDsym));
  return files.empty() ? argument : files.front();
}

std::string in_perf_cache(std::string_view build_id, std::string_view kind) {
  if (!is_hex_build_id(build_id)) return {};
  return fmt::format("{}/.debug/.build-id/{}/{}", environment_variable("HOME"),
                     split_build_id(build_id), kind);
}

std::string binary_name(std::string_view mapped_file) {
  consume_suffix(mapped_file, " (deleted)");
  return std::string(mapped_file.substr(mapped_file.find_last_of("/\\") + 1));
}

}  // namespace profscope
