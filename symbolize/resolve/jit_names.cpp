#include "symbolize/resolve/jit_names.h"

#include <algorithm>
#include <optional>
#include <string>

#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/model/perf_marks.h"
#include "symbolize/support/paths.h"

namespace profscope {
namespace {

std::vector<std::string> jit_map_paths(const std::string& file, const SymbolOptions& options) {
  std::vector<std::string> paths;
  for (const std::string& offered : options.debug_files) {
    if (base_name(offered) == base_name(file)) paths.push_back(offered);
  }
  for (const std::string& list : options.debug_dirs) {
    for (const std::string& folder : split_path_list(list)) {
      paths.push_back(join_path(folder, base_name(file)));
    }
  }
  // On another machine, that number was some other process's.
  if (options.is_local_recording) paths.push_back(join_path(options.sysroot, file));
  return paths;
}

std::optional<uint64_t> take_hex_field(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find(' '));
  line = trim(line.substr(field.size()));
  return parse_uint(field, 16);
}

// Each line is "START SIZE NAME". Memory is used again, so the last line for an address holds.
void read_jit_map(std::string_view map, std::span<const std::pair<uint64_t, LocationId>> addresses,
                  BinaryJob& job) {
  job.frames.resize(addresses.size());
  for (std::string_view line : split(map, '\n')) {
    const std::optional<uint64_t> start = take_hex_field(line);
    const std::optional<uint64_t> size = take_hex_field(line);
    if (!start || !size || line.empty()) continue;
    auto at = std::ranges::lower_bound(addresses, std::pair(*start, LocationId{}));
    for (; at != addresses.end() && at->first - *start < *size; ++at) {
      ResolvedFrames& frames = job.frames[at - addresses.begin()];
      frames.clear();
      for (const std::string_view name : jit_inlined_names(line)) {
        frames.push_back({job.strings.intern(name)});
      }
    }
  }
  for (const auto& [address, id] : addresses) job.named.emplace_back(id, job.named.size());
}

}  // namespace

bool is_jit_map(std::string_view mapped_file) {
  return consume_prefix(mapped_file, "/tmp/perf-") && consume_suffix(mapped_file, ".map") &&
         parse_uint(mapped_file);
}

void name_from_jit_map(std::vector<std::pair<uint64_t, LocationId>> addresses,
                       const SymbolOptions& options, BinaryJob& job) {
  if (addresses.empty()) return;
  std::ranges::sort(addresses);
  for (const std::string& path : jit_map_paths(job.search.file, options)) {
    const Result<std::string> map = read_file(path);
    if (!map) {
      job.search.attempts.push_back({path, path_exists(path) ? "cannot be read" : "not found"});
      continue;
    }
    job.search.attempts.push_back({path, "has symbols, but no lines"});
    job.search.debug_path = path;
    job.search.tool = "map file";
    return read_jit_map(*map, addresses, job);
  }
}

}  // namespace profscope
