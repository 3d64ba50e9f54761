#include "profile/formats/perf/shared.h"

#include <algorithm>
#include <string>
#include <utility>

#include "profile/base/text.h"
#include "profile/formats/legacy/memory_map.h"
#include "profile/model/perf_marks.h"

namespace profscope {
namespace {

void put_perf_program_first(Profile& profile) {
  const auto is_program = [&](const Mapping& mapping) {
    const std::string_view file = profile.text(mapping.file);
    return file.starts_with('/') && !file.starts_with("//") && !file.ends_with(".map") &&
           !file.ends_with(".ko") && !contains(file, "vmlinux") && !is_shared_library_name(file);
  };
  Table<MappingId, size_t> counts(profile.mappings.size());
  for (const Location& location : profile.locations) {
    if (location.mapping != kNone<MappingId>) ++counts[location.mapping];
  }
  for (const MappingId id : counts.ids()) counts[id] *= is_program(profile.mappings[id]) ? 1 : 0;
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
