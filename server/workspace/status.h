// What the `workspace` route says, on a server and in a saved page.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/live/live_status.h"
#include "server/load/load.h"

namespace profscope {

struct ProfileStatus {
  std::string id{};
  std::string name{};
  std::string activity{};
  double progress = -1;
  std::string error{};  // a live profile whose source fails keeps its last version
  int64_t version = 0;  // 0 until it has loaded
  WallClock::time_point opened = WallClock::now();
  bool live = false;                   // versions may still come
  std::optional<LiveStatus> source{};  // of a profile that is or was live
  bool can_recapture = false;
  bool has_bundled_code = false;  // then no source folder is searched
  size_t summed_snapshots = 0;
};

// Merging heap profiles adds up what was in use at different times, which is rarely meant.
size_t count_summed_snapshots(const LoadedProfile& loaded);

std::string workspace_json(std::span<const ProfileStatus> profiles, std::string_view server,
                           int64_t revision, bool can_change);

}  // namespace profscope
