#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

struct SourceSearchOptions {
  std::string source_path;              // colon-separated folders
  std::string trim_path;                // colon-separated prefixes
  std::vector<std::string> source_map;  // FROM=TO
  SymbolOptions symbols;
  // When the profile was loaded. A file that is edited later is marked as changed.
  std::chrono::system_clock::time_point loaded_at = std::chrono::system_clock::now();
  std::string base_revision{};  // of git; empty for none
};

// Source files and machine code from this machine. Cheap to make, and safe to use from several
// threads. Fails on a malformed option, or a revision that git does not know.
Result<std::shared_ptr<CodeProvider>> local_code(const SourceSearchOptions& options,
                                                 SymbolSearches searches);

}  // namespace profscope
