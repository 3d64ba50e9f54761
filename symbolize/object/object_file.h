// What the headers of a binary or a debug file say.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/base/result.h"

namespace profscope {

// A part of the file that is loaded as code.
struct CodeSegment {
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t size = 0;

  bool holds_address(uint64_t at) const { return at - address < size; }
};

struct ObjectFile {
  enum class Format : uint8_t { kElf, kMachO, kPe };

  std::string path;  // safe as a child's argument: it cannot be taken for an option
  uint64_t size = 0;
  Format format = Format::kElf;
  std::string build_id;       // lower-case hexadecimal, or empty
  std::string go_build_id;    // Go's own, which is text
  std::string architecture;   // as the tools name it; may be empty
  bool is_universal = false;  // a Mach-O file of several architectures
  bool has_fixed_address = false;
  std::vector<CodeSegment> segments;

  bool has_code = false;  // false in a debug file
  bool has_lines = false;
  bool has_pdb = false;       // its lines are in a PDB, if anywhere
  bool has_symbols = false;   // more than the exported ones
  bool has_go_table = false;  // Go's names and lines, which no stripping removes

  std::string debug_link;
  uint32_t debug_link_crc = 0;
  // The file into which dwz moved what this one shares with others.
  std::string shared_debug_link;
  std::string shared_debug_id;

  // Whether `id` is either of its build IDs.
  bool is_build(std::string_view id) const;
  bool is_x86() const { return architecture == "x86_64" || architecture == "i686"; }
};

// The error is an outcome to print beside the path, such as "not found". `build_id` chooses among
// the architectures of a universal file.
Result<ObjectFile> open_object(const std::string& path, std::string_view build_id = {});

// The checksum of .gnu_debuglink.
Result<uint32_t> file_crc(const std::string& path);

// Ignores case, a UUID's dashes, and the zeros with which perf pads to 20 bytes.
bool same_build_id(std::string_view left, std::string_view right);

}  // namespace profscope
