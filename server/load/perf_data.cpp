#include "server/load/perf_data.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/readers.h"
#include "profile/host/files.h"
#include "profile/host/process.h"
#include "profile/model/perf_marks.h"
#include "symbolize/resolve/binary_job.h"
#include "symbolize/resolve/kernel_names.h"
#include "symbolize/resolve/locate.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

bool is_plain_perf_data(const std::string& path) {
  const Result<MappedBytes> file = MappedBytes::open(path);
  return path != "-" && file && is_perf_data(file->bytes());
}

// Inodes of different devices cannot be compared: an overlay shows another device than the one that
// the kernel maps from.
bool has_other_inode(const std::string& path, const PerfInode& recorded) {
  struct stat now {};
  if (stat(path.c_str(), &now) != 0 || !S_ISREG(now.st_mode) ||
      now.st_dev != makedev(recorded.device_major, recorded.device_minor)) {
    return false;
  }
  if (now.st_ino != recorded.number) return true;
  if (recorded.generation == 0) return false;  // as for a process that ran before perf
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  uint64_t generation = 0;
  const bool is_known = ioctl(file, FS_IOC_GETVERSION, &generation) == 0;
  close(file);
  return is_known && generation != recorded.generation;
}

// perf spreads a warning over several lines.
std::string in_one_line(std::string_view text) {
  const std::vector<std::string_view> words = split_fields(text);
  return printable(join(std::vector<std::string>(words.begin(), words.end()), " "));
}

// perf refuses to print a field that was not recorded, so ask for less until it agrees.
Result<PerfScriptOutput> perf_script_of(const std::string& path) {
  std::string complaint;
  for (const std::string_view optional_fields : {"cpu,time,period,", "time,period,", "period,"}) {
    const std::string fields = fmt::format("comm,pid,tid,{}event,ip,sym,dso", optional_fields);
    TRY_ASSIGN(
        Completed perf,
        run_command({{"perf", "script", "--force", "--header", "--ns", "-F", fields, "-i", path}}));
    complaint = in_one_line(perf.errors);
    if (perf.status == 0) return PerfScriptOutput{std::move(perf.output), complaint};
    if (!contains(complaint, "attribute")) break;
  }
  return fail("perf script failed: {}", complaint.empty() ? "it gave no reason" : complaint);
}

}  // namespace

std::string file_in_perf_folder(const std::string& path) {
  const std::string inside = join_path(path, "data");
  return path != "-" && is_plain_perf_data(inside) ? inside : path;
}

Result<std::vector<std::string_view>> LocalPerfHost::thread_files() {
  std::vector<std::string_view> contents;
  if (base_name(path_) != "data") return contents;
  for (size_t index = 0;; ++index) {
    const std::string path = fmt::format("{}.{}", path_, index);
    if (!path_exists(path)) return contents;
    Result<MappedBytes> file = MappedBytes::open(path);
    if (!file && file.error().message != "empty") return fail("{}: {}", path, file.error().message);
    contents.push_back(file ? files_.emplace_back(*std::move(file)).bytes() : "");
  }
}

std::vector<std::span<char>> LocalPerfHost::binary_files(std::string_view path,
                                                         std::string_view build_id) {
  BinaryWanted wanted{.mapping = {.file = path, .build_id = build_id}, .may_download = true};
  // With no build ID to refuse it by, the given binary would be taken for every library.
  const bool may_be_given = !build_id.empty() || base_name(options_.binary) == binary_name(path);
  if (!options_.binary.empty() && may_be_given) wanted.given = {options_.binary};
  SymbolOptions options = options_;
  options.ignore_build_id &= wanted.given.empty() || base_name(options.binary) == binary_name(path);
  std::vector<BinarySearch::Attempt> attempts;
  const LocatedBinary binary = locate_binary(wanted, options, attempts);
  std::vector<std::span<char>> contents;
  if (!binary.code) return contents;
  for (const std::string& found : {binary.code->path, binary.debug->path}) {
    if (Result<MappedBytes> file = MappedBytes::open(found)) {
      MappedBytes& kept = files_.emplace_back(*std::move(file));
      contents.emplace_back(kept.data(), kept.bytes().size());
    }
    if (found == binary.debug->path) break;
  }
  return contents;
}

std::string LocalPerfHost::kernel_build_id(std::string_view host_name, std::string_view release) {
  utsname system{};
  const bool is_here =
      uname(&system) == 0 && host_name == system.nodename && release == system.release;
  return is_here ? running_kernel_build_id() : "";
}

void LocalPerfHost::expect_inode(std::string_view path, const PerfInode& inode) {
  // A sysroot holds copies.
  if (options_.sysroot.empty() && has_other_inode(std::string(path), inode))
    replaced_.emplace(path);
}

Result<PerfScriptOutput> LocalPerfHost::run_perf_script(std::string_view recording) {
  constexpr std::string_view kAdvice =
      "run `perf script` where it was recorded and open the output";
  if (path_.empty()) return fail("{}", kAdvice);
  if (!find_program("perf")) return fail("install perf (Debian: linux-perf), or {}", kAdvice);
  if (is_plain_perf_data(path_)) {
    const bool is_in_folder = base_name(path_) == "data" && path_exists(path_ + ".0");
    return perf_script_of(is_in_folder ? folder_of(path_) : path_);
  }
  // perf seeks in its input, so it cannot be given a pipe or a compressed file.
  TRY_ASSIGN(const TemporaryFolder folder, TemporaryFolder::create());
  const std::string copy = folder.path() + "/perf.data";
  TRY(write_file_atomically(copy, recording));
  return perf_script_of(copy);
}

void LocalPerfHost::warn_of_changed_binaries(Profile& profile) const {
  if (!is_from_perf(profile)) return;
  std::error_code error;
  const auto recorded = std::filesystem::last_write_time(path_, error);
  const bool has_date = !error && std::filesystem::is_regular_file(path_, error);
  std::string given;  // the mapped file that the first argument stands for
  for (const BinaryJob& job : plan_jobs(profile, options_)) {
    if (!job.argument.empty()) given = job.search.file;
  }
  std::set<std::string> changed;
  for (const Mapping& mapping : profile.mappings) {
    const std::string_view file = profile.text(mapping.file);
    if (mapping.build_id != StringId::kEmpty || mapping.has_functions || !file.starts_with('/') ||
        file.ends_with(".map")) {
      continue;
    }
    const std::string path = join_path(options_.sysroot, file);
    if (file == given && real_path(options_.binary) != real_path(path)) continue;
    // A missing file has the earliest time.
    const bool is_newer = has_date && std::filesystem::last_write_time(path, error) > recorded;
    if (is_newer || replaced_.contains(std::string(file))) changed.insert(path);
  }
  for (const std::string& path : changed) {
    profile.notes.push_back(
        fmt::format("{} has changed since the recording, which has no build ID for it, so its "
                    "names may be wrong; record with --buildid-mmap",
                    printable(path)));
  }
}

}  // namespace profscope
