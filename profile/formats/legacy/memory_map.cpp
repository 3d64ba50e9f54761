#include "profile/formats/legacy/memory_map.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "profile/base/text.h"
#include "profile/formats/text/scanner.h"

namespace profscope {
namespace {

// A map may have gone through a logger: "I0101 12:00:00 main.cc:42] 00400000-...".
std::string_view without_log_prefix(std::string_view line) {
  const size_t end = line.find_first_of("[]");
  if (end == std::string_view::npos || !line.substr(end).starts_with("] ")) return line;
  std::string_view prefix = line.substr(0, end);
  int64_t number = 0;
  return take_line_number(prefix, number) ? line.substr(end + 2) : line;
}

// "[OFFSET] MAJOR:MINOR INODE [FILE]"
bool parse_kernel_columns(Scanner scan, MappedRegion& region) {
  uint64_t offset = 0;
  uint64_t device = 0;
  int64_t inode = 0;
  if (!scan.hex(offset)) return false;
  if (scan.literal(":")) {
    offset = 0;
  } else if (!scan.hex(device) || !scan.literal(":")) {
    return false;
  }
  if (!scan.hex(device) || !scan.number(inode)) return false;
  std::string_view file = scan.rest();
  consume_suffix(file, " (deleted)");
  region.offset = offset;
  region.file = file;
  return true;
}

// "[FILE] [(@OFFSET)] [BUILD_ID]"
void parse_brief_columns(Scanner scan, MappedRegion& region) {
  region.file = scan.word();
  if (scan.literal("(@") && !(scan.hex(region.offset) && scan.literal(")"))) return;
  const std::string_view word = scan.word();
  region.build_id = word.substr(0, word.find_first_not_of("0123456789abcdefABCDEF"));
}

std::optional<MappedRegion> parse_executable_region(std::string_view line) {
  MappedRegion region;
  Scanner scan(line);
  if (!scan.hex(region.start)) return std::nullopt;
  scan.literal("-");
  if (!scan.hex(region.limit)) return std::nullopt;
  scan.literal(":");

  Scanner ahead = scan;
  const std::string_view access = ahead.word();
  if (!access.empty() && access.find_first_not_of("-rwxps") == std::string_view::npos) {
    if (!contains(access, "x")) return std::nullopt;
    scan = ahead;
  }
  if (!parse_kernel_columns(scan, region)) parse_brief_columns(scan, region);
  return region;
}

// Whether the two are halves of one segment. What either leaves unsaid is taken to agree.
bool continues_region(const MappedRegion& first, const MappedRegion& second) {
  const auto agree = [](const std::string& a, const std::string& b) {
    return a.empty() || b.empty() || a == b;
  };
  return first.limit == second.start && agree(first.file, second.file) &&
         agree(first.build_id, second.build_id) &&
         (first.offset == 0 || second.offset == 0 ||
          second.offset - first.offset == first.limit - first.start);
}

// The same guesses as pprof's, so that both symbolize against the same binary.
void put_main_binary_first(std::vector<MappedRegion>& regions) {
  if (regions.empty()) return;
  const auto program = std::find_if(regions.begin(), regions.end(), [](const MappedRegion& region) {
    return !region.file.empty() && !region.file.starts_with('[') &&
           !is_shared_library_name(region.file);
  });
  if (program != regions.end()) std::iter_swap(regions.begin(), program);

  // A program may move the start of its code onto huge pages.
  if (regions.size() > 1 && regions[0].file.starts_with("/anon_hugepage") &&
      regions[0].limit == regions[1].start) {
    regions.erase(regions.begin());
  }
  constexpr uint64_t kUsualLoadAddress = 0x400000;
  if (MappedRegion& first = regions.front(); first.start - first.offset == kUsualLoadAddress) {
    first.start = kUsualLoadAddress;
    first.offset = 0;
  }
}

}  // namespace

bool is_shared_library_name(std::string_view file) {
  for (size_t at = 0; (at = file.find(".so", at)) != std::string_view::npos; ++at) {
    const std::string_view version = file.substr(at + 3);
    if (version.empty() ||
        (version.size() > 1 && version.find_first_of("._") == 0 && is_digit(version[1]))) {
      return true;
    }
  }
  return false;
}

bool is_memory_map_heading(std::string_view line) {
  return contains(line, "MAPPED_LIBRARIES:") || contains(line, "--- Memory map: ---");
}

void MemoryMap::add_line(std::string_view line) {
  const std::string expanded = expand(without_log_prefix(line));
  std::optional<MappedRegion> region = parse_executable_region(expanded);
  if (!region) {
    const std::string_view text = expanded;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      variables_.emplace_back(fmt::format("${}", trim(text.substr(0, equals))),
                              trim(text.substr(equals + 1)));
    }
  } else if (!regions_.empty() && continues_region(regions_.back(), *region)) {
    MappedRegion& last = regions_.back();
    last.limit = region->limit;
    if (last.file.empty()) last.file = region->file;
    if (last.build_id.empty()) last.build_id = region->build_id;
  } else {
    regions_.push_back(*std::move(region));
  }
}

std::string MemoryMap::expand(std::string_view line) const {
  // Definitions that repeat one another would otherwise grow exponentially.
  constexpr size_t kLongestExpansion = 8192;
  std::string result;
  while (!line.empty()) {
    const auto variable =
        line.front() != '$' || result.size() > kLongestExpansion
            ? variables_.end()
            : std::find_if(variables_.begin(), variables_.end(),
                           [&](const auto& entry) { return line.starts_with(entry.first); });
    if (variable == variables_.end()) {
      result += line.front();
      line.remove_prefix(1);
    } else {
      result += variable->second.substr(0, kLongestExpansion);
      line.remove_prefix(variable->first.size());
    }
  }
  return result;
}

std::string_view MemoryMap::file_at(uint64_t address) const {
  for (const MappedRegion& region : regions_) {
    if (region.start <= address && address < region.limit) return region.file;
  }
  return {};
}

void MemoryMap::add_mappings(ProfileBuilder& builder) const {
  std::vector<MappedRegion> regions = regions_;
  put_main_binary_first(regions);
  for (const MappedRegion& region : regions) {
    builder.add_mapping({.start = region.start,
                         .limit = region.limit,
                         .offset = region.offset,
                         .file = builder.string(region.file),
                         .build_id = builder.string(region.build_id)});
  }
}

MappingId find_or_add_mapping(ProfileBuilder& builder, uint64_t address) {
  if (address == 0) return kNone<MappingId>;
  Table<MappingId, Mapping>& mappings = builder.profile().mappings;
  for (const MappingId id : mappings.ids()) {
    if (mappings[id].start <= address && address < mappings[id].limit) return id;
  }
  // Some profilers list only the later part of a segment that was split in two.
  for (const MappingId id : mappings.ids()) {
    Mapping& mapping = mappings[id];
    if (mapping.start - mapping.offset <= address && address < mapping.start) {
      mapping.start -= std::exchange(mapping.offset, 0);
      return id;
    }
  }
  if (!mappings.empty()) {
    const auto last = id_at<MappingId>(mappings.size() - 1);
    if (mappings[last].start == 0 && mappings[last].limit == UINT64_MAX) return last;
  }
  return builder.add_mapping({.limit = UINT64_MAX});
}

}  // namespace profscope
