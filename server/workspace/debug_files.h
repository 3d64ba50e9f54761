// Symbolizing an open profile again, with files that the user has added.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/host/files.h"
#include "server/flags.h"
#include "server/load/load.h"

namespace profscope {

Result<LoadedProfile> with_debug_files(LoadedProfile loaded, const std::vector<std::string>& files,
                                       Flags flags);

// Fails if no mapping took the file.
Status check_debug_file_used(const SymbolSearches& searches, const std::string& path);

// Uploaded files, on disk for the symbolizer's children. Safe to use from any thread.
class DebugFileStore {
 public:
  // Returns its path. It keeps its name, by which a binary with no build ID is matched.
  Result<std::string> add(std::string_view name, std::string_view content);
  void clear();

 private:
  std::mutex mutex_;
  std::optional<TemporaryFolder> folder_;
  int count_ = 0;
};

}  // namespace profscope
