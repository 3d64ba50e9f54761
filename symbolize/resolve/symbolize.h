// Giving names to addresses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

struct SymbolOptions {
  std::string binary;  // the main binary, or its debug file, from the command line
  std::string tools;
  std::vector<std::string> debug_dirs;   // each may be a colon-separated list
  std::vector<std::string> debug_files;  // offered to every mapping; the build ID decides
  std::string sysroot;
  std::string kallsyms;
  bool ignore_build_id = false;
  bool force = false;  // also name the locations that have names already
  bool fast = false;   // symbol tables only: no lines and no inlined frames
  // Not an upload or a download, so this machine's JIT maps and kernel modules may be its own.
  bool is_local_recording = false;
};

// What was tried for one mapped file.
struct BinarySearch {
  struct Attempt {
    std::string path;
    std::string outcome;
    bool refused = false;  // the file is there, but is of another build

    bool operator==(const Attempt&) const = default;
  };
  // Which file the first argument was taken for.
  enum class Argument : uint8_t { kNone, kThis, kAnother };

  std::string file;  // as the profile's mappings name it after symbolize()
  std::string build_id;
  Argument argument = Argument::kNone;
  std::string found_build_id;  // of the files that were used
  std::string code_path;       // the file with its machine code, if one was accepted
  std::string debug_path;
  std::string tool;   // what gave its addresses names, if any needed one
  std::string doubt;  // why the file that was used may be of another build
  std::vector<Attempt> attempts;

  bool operator==(const BinarySearch&) const = default;
};

using SymbolSearches = std::vector<BinarySearch>;

// Names what it can from local files and debuginfod. A binary that is missing or does not match
// is not an error: the result explains it.
Result<SymbolSearches> symbolize(Profile& profile, const SymbolOptions& options,
                                 Executor& executor);

// For -symbols, and for the panel of the web UI.
std::string symbols_text(const Profile& profile, const SymbolSearches& searches);
std::string symbols_json(const Profile& profile, const SymbolSearches& searches);
// What to do when over 5% of the samples have no name; otherwise "".
std::string symbols_warning(const Profile& profile, const SymbolSearches& searches);

}  // namespace profscope
