// What reading a perf.data needs from the machine that it is read on.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

struct PerfScriptOutput {
  std::string text;
  std::string warnings;
};

// The bytes that a host returns live as long as it does.
class PerfHost {
 public:
  virtual ~PerfHost() = default;

  // The files that `perf record --threads` wrote beside the one that is being read.
  virtual Result<std::vector<std::string_view>> thread_files() = 0;

  // The binary that was mapped, then its debug file, as far as they are found. The bytes are a
  // private copy, since libelf writes to them.
  virtual std::vector<std::span<char>> binary_files(std::string_view path,
                                                    std::string_view build_id) = 0;

  // For a recording that lists no build IDs: that of the running kernel, if it is the one named.
  virtual std::string kernel_build_id(std::string_view host_name, std::string_view release) = 0;

  // For a recording that only perf can decode.
  virtual Result<PerfScriptOutput> run_perf_script(std::string_view recording) = 0;
};

}  // namespace profscope
