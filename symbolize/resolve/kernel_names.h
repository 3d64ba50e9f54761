// Names for the kernel's addresses, from a kallsyms file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"
#include "symbolize/object/symbol_table.h"
#include "symbolize/resolve/binary_job.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// In hexadecimal; empty if the system does not tell.
std::string running_kernel_build_id();

class KernelNames {
 public:
  // Reads -kallsyms. Without it, a perf recording gets the symbols of the kernel with its build ID:
  // the running one, or a copy in perf's cache.
  static Result<KernelNames> find(const Profile& profile, const SymbolOptions& options);

  // Names the addresses of the jobs that no file gave names to.
  void name(const Profile& profile, bool force, std::vector<BinaryJob>& jobs) const;

 private:
  KernelNames() = default;
  KernelNames(const Profile& profile, std::string path, std::vector<Symbol> symbols);

  std::string path_;
  std::optional<SymbolTable> table_;
  // How far each mapping lay from the symbols. Nothing where they do not apply.
  Table<MappingId, std::optional<uint64_t>> slides_;
};

}  // namespace profscope
