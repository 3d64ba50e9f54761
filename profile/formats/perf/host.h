// What reading a perf.data needs from the machine that it is read on.
#pragma once

#include <cstdint>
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

// Which file the kernel mapped. A number is used again after its file is deleted, with another
// generation.
struct PerfInode {
  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t number = 0;
  uint64_t generation = 0;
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

  // Is told of each sampled file that has no build ID to be recognized by.
  virtual void expect_inode(std::string_view path, const PerfInode& inode) = 0;

  // For a recording that only perf can decode.
  virtual Result<PerfScriptOutput> run_perf_script(std::string_view recording) = 0;
};

}  // namespace profscope
