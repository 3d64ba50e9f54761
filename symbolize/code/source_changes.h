// Which source files were edited after a profile was loaded, and so no longer fit its costs.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "profile/query/options/code_provider.h"

namespace profscope {

// Safe to use from several threads.
class SourceChanges {
 public:
  explicit SourceChanges(std::chrono::system_clock::time_point loaded_at) : loaded_at_(loaded_at) {}

  // `source` has just been read. A file that was seen before its edit is judged by its text, so
  // undoing the edit clears it. Any other is judged by its time.
  bool has_changed(const SourceText& source);

 private:
  const std::chrono::system_clock::time_point loaded_at_;
  std::mutex mutex_;
  std::map<std::string, uint64_t> original_hashes_;
};

}  // namespace profscope
