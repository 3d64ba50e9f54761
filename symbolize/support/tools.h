// Finding and running the programs of LLVM, binutils and elfutils.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/base/result.h"
#include "profile/host/process.h"

namespace profscope {

class Tools {
 public:
  // pprof's syntax: "FOLDER,TOOL:FOLDER,...". If it is empty, PPROF_TOOLS is used.
  explicit Tools(std::string_view setting);

  // The programs with these names, or with versioned ones such as llvm-nm-14, the best first:
  // those in the configured folders before those on PATH. `tool` is their name in the setting.
  std::vector<std::string> find_all(std::string_view tool,
                                    std::initializer_list<std::string_view> names) const;
  std::optional<std::string> find(std::string_view tool) const;

 private:
  std::vector<std::pair<std::string, std::string>> folders_;  // a tool or "", and its folder
};

// Runs a tool on a file of `file_size` bytes, and gives up on one that stays silent too long. The
// error is an outcome to print beside the tool's path.
Result<std::string> run_tool(Command command, uint64_t file_size);

// Whether DEBUGINFOD_URLS names a server.
bool debuginfod_enabled();

// The path in the standard cache of what `debuginfod-find KIND BUILD_ID [SOURCE]` fetched.
Result<std::string> fetch_from_debuginfod(const Tools& tools, std::string_view kind,
                                          std::string_view build_id, std::string_view source = {});

}  // namespace profscope
