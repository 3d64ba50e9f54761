// The list of loaded objects that ends a legacy or jemalloc profile.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/builder.h"

namespace profscope {

struct MappedRegion {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file{};
  std::string build_id{};
};

// Whether the map begins after this line.
bool is_memory_map_heading(std::string_view line);

// "libc.so", "libc.so.6".
bool is_shared_library_name(std::string_view file);

class MemoryMap {
 public:
  // Takes a line of /proc/PID/maps, or "START-LIMIT: FILE (@OFFSET) BUILD_ID", or "NAME=VALUE",
  // which defines $NAME for the lines that follow. Other lines are ignored.
  void add_line(std::string_view line);

  // "" if no executable region holds the address.
  std::string_view file_at(uint64_t address) const;

  // Adds the executable regions as mappings, the main binary first.
  void add_mappings(ProfileBuilder& builder) const;

 private:
  std::string expand(std::string_view line) const;

  std::vector<MappedRegion> regions_;
  std::vector<std::pair<std::string, std::string>> variables_;
};

// The mapping that holds `address`; failing that, a new one that spans all memory.
MappingId find_or_add_mapping(ProfileBuilder& builder, uint64_t address);

}  // namespace profscope
