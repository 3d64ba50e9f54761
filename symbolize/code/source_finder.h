// A path in a profile -> the text of a file on this machine.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/options/code_provider.h"
#include "profile/query/options/options.h"
#include "symbolize/code/local_code.h"
#include "symbolize/code/package_sources.h"
#include "symbolize/code/source_changes.h"
#include "symbolize/code/source_index.h"
#include "symbolize/support/tools.h"

namespace profscope {

std::vector<SourceLine> split_source_lines(std::string_view text);

// Applies a rule FROM=TO of -source_map. As in GDB, FROM must be whole folders at the path's start.
std::optional<std::string> substitute_path(const std::string& path, std::string_view rule);

// Safe to use from several threads. Files are read afresh each time, so edits show.
class SourceFinder {
 public:
  // Each entry of `source_map` must have its "=".
  explicit SourceFinder(const SourceSearchOptions& options);

  SourceText find(std::string_view written_path, std::string_view build_id);

 private:
  class Search;

  bool try_configured(Search& search, std::string_view written_path, const std::string& path) const;
  bool try_debuginfod(Search& search, std::string_view written_path, std::string_view build_id);

  std::vector<std::string> source_map_;
  Options trimming_;
  Tools tools_;
  PackageSources packages_;
  SourceIndex index_;
  SourceChanges changes_;
  std::mutex downloads_mutex_;
  std::map<std::string, Result<std::string>> downloads_;
};

}  // namespace profscope
