// This machine's part in reading a perf.data.
#pragma once

#include <list>
#include <set>
#include <string>

#include "profile/formats/perf/host.h"
#include "profile/model/profile.h"
#include "symbolize/resolve/symbolize.h"
#include "symbolize/support/mapped_bytes.h"

namespace profscope {

// The main file of a folder that perf wrote; any other path as it is.
std::string file_in_perf_folder(const std::string& path);

class LocalPerfHost final : public PerfHost {
 public:
  // `path` is the recording's file, "-" for standard input, or empty for an upload or a download.
  // Those come from elsewhere, so they get no neighbouring files and are not given to perf.
  LocalPerfHost(std::string path, const SymbolOptions& options)
      : path_(std::move(path)), options_(options) {}

  Result<std::vector<std::string_view>> thread_files() override;
  std::vector<std::span<char>> binary_files(std::string_view path,
                                            std::string_view build_id) override;
  std::string kernel_build_id(std::string_view host_name, std::string_view release) override;
  void expect_inode(std::string_view path, const PerfInode& inode) override;
  Result<PerfScriptOutput> run_perf_script(std::string_view recording) override;

  // perf records no build IDs with -z or into a pipe. Then only a binary's inode or its
  // date can give a rebuild away.
  void warn_of_changed_binaries(Profile& profile) const;

 private:
  std::string path_;
  const SymbolOptions& options_;
  std::list<MappedBytes> files_;
  std::set<std::string> replaced_;  // paths with another inode than the recorded one
};

}  // namespace profscope
