// Finding the binary and the debug file behind a mapping.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/query/options/code_provider.h"
#include "symbolize/object/object_file.h"
#include "symbolize/resolve/symbolize.h"

namespace profscope {

// How the outcome ends for a file that was used on trust.
inline constexpr std::string_view kUnchecked = "unchecked, as the profile has no build ID";

struct LocatedBinary {
  std::optional<ObjectFile> code;
  std::optional<ObjectFile> debug;  // the best source of names; it may be the same file
  std::string shared_debug_path;    // what dwz moved out of `debug`
  std::string doubt;                // why `code` may be of another build

  // The file whose segments translate addresses, or null if nothing was found.
  const ObjectFile* layout() const { return code ? &*code : debug ? &*debug : nullptr; }
};

struct BinaryWanted {
  MappedFile mapping;
  std::span<const uint64_t> addresses;  // sampled there: with no build ID, a file must fit them
  std::span<const uint64_t> callers{};  // those of them that are not a stack's innermost
  std::vector<std::string> given{};     // files to try before all others
  bool may_download = false;
};

// Records each path that it tries in `attempts`.
LocatedBinary locate_binary(const BinaryWanted& wanted, const SymbolOptions& options,
                            std::vector<BinarySearch::Attempt>& attempts);

// The debug file inside a .dSYM folder; any other path as it is.
std::string object_path_of(const std::string& argument);

// Where `perf record` keeps its copy of a file: `kind` is "elf", "debug", "vdso" or "kallsyms".
// Empty for a build ID that cannot be part of a path.
std::string in_perf_cache(std::string_view build_id, std::string_view kind);

// The last part of a mapping's name, with no " (deleted)".
std::string binary_name(std::string_view mapped_file);

}  // namespace profscope
