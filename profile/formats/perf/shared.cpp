#include "profile/formats/perf/shared.h"

#include <algorithm>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/memory_map.h"
#include "profile/model/perf_marks.h"

namespace profscope {
namespace {

// The program is the one that most samples ran in, also by way of its libraries.
void put_perf_program_first(Profile& profile) {
  Table<MappingId, uint8_t> is_program;
  for (const Mapping& mapping : profile.mappings) {
    const std::string_view file = profile.text(mapping.file);
    is_program.add(file.starts_with('/') && !file.starts_with("//") && !file.ends_with(".map") &&
                   !file.ends_with(".ko") && !contains(file, "vmlinux") &&
                   !is_shared_library_name(file));
  }
  // Each program starts ahead of the libraries, in case the samples that are looked at miss it.
  Table<MappingId, size_t> counts;
  for (const uint8_t count : is_program) counts.add(count);
  constexpr uint32_t kRowsPerChunk = 256;
  for (const auto& chunk : profile.chunks) {
    const auto stacks = chunk->stacks.reader();
    const auto step = static_cast<uint32_t>(chunk->size() / kRowsPerChunk + 1);
    for (uint32_t row = 0; row < chunk->size(); row += step) {
      for (const LocationId id : profile.stacks[stacks[row]]) {
        const MappingId mapping = profile.locations[id].mapping;
        if (mapping == kNone<MappingId> || is_program[mapping] == 0) continue;
        counts[mapping] += step;
        break;
      }
    }
  }
  const auto most = std::max_element(counts.begin(), counts.end());
  if (most == counts.end()) return;
  const MappingId first{};
  const auto other = id_at<MappingId>(static_cast<size_t>(most - counts.begin()));
  std::swap(profile.mappings[first], profile.mappings[other]);
  for (Location& location : profile.locations) {
    if (location.mapping == first || location.mapping == other) {
      location.mapping = location.mapping == first ? other : first;
    }
  }
}

}  // namespace

Status check_perf_event_count(size_t count) {
  constexpr size_t kMostEvents = 1024;
  return count <= kMostEvents ? Status() : fail("more than {} kinds of event", kMostEvents);
}

SampleType perf_sample_type(std::string_view event) {
  const bool is_clock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
  return {std::string(event), is_clock ? "nanoseconds" : "count"};
}

void finish_perf_profile(Profile& profile) {
  profile.comments.emplace_back(kPerfComment);
  if (profile.sample_types.size() > 1) profile.default_sample_type = profile.sample_types[1].type;
  put_perf_program_first(profile);
}

}  // namespace profscope
