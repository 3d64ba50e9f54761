// Where listings get source text and machine code: this machine's files, or a saved page's.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"
#include "profile/model/profile.h"

namespace profscope {

struct SourceLine {
  int64_t number = 0;
  std::string text;
  bool operator==(const SourceLine&) const = default;
};

// How a file differs from its text in -base_revision. Each list is in order.
struct SourceDiff {
  std::string revision;             // as the user named it; empty if there is no diff
  std::vector<SourceLine> removed;  // by their numbers in the revision
  std::vector<int64_t> added;
};

struct SourceText {
  std::string local_path;          // empty if there is no file to use
  int64_t line_count = 0;          // of the whole file
  std::vector<SourceLine> lines;   // in order; a saved page has only some
  std::vector<std::string> tried;  // after a miss: each place, and what was wrong with it
  std::vector<std::string> ties;   // files that match equally well, of which none was used
  bool has_changed = false;        // since the profile was loaded
  SourceDiff diff{};
};

// A mapping, with its text in place of string IDs.
struct MappedFile {
  std::string_view file;
  std::string_view build_id;
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;

  static MappedFile of(const Profile& profile, MappingId id) {
    if (id == kNone<MappingId>) return {};
    const Mapping& mapping = profile.mappings[id];
    return {profile.text(mapping.file), profile.text(mapping.build_id), mapping.start,
            mapping.limit, mapping.offset};
  }
};

struct SourcePosition {
  std::string function;
  std::string file;
  int64_t line = 0;
  bool operator==(const SourcePosition&) const = default;
};

struct Instruction {
  uint64_t address = 0;  // in the binary
  std::string text;
  std::vector<SourcePosition> positions;  // the innermost inlined function first
};

// The machine code of one symbol.
struct Routine {
  std::string name;
  uint64_t start = 0;  // in the binary
  uint64_t end = 0;
  uint64_t bias = 0;  // an address in the profile, less the same one in the binary
  std::vector<Instruction> instructions;

  bool holds(uint64_t sampled) const { return sampled - bias >= start && sampled - bias < end; }
};

enum class AssemblySyntax : uint8_t { kDefault, kIntel };

// Safe to use from several threads.
class CodeProvider {
 public:
  virtual ~CodeProvider() = default;

  // `path` is as the profile names it. `build_id`, if known, is of a binary built from it.
  virtual SourceText source(std::string_view path, std::string_view build_id) = 0;
  // Whether any source may have a diff.
  virtual bool has_base_revision() const { return false; }

  // The routines that hold any of the profile's `addresses`, each once, in address order.
  virtual Result<std::vector<Routine>> routines(const MappedFile& mapping,
                                                std::span<const uint64_t> addresses,
                                                AssemblySyntax syntax) = 0;
};

}  // namespace profscope
