// The names that a program gave its threads, as an event log's tracks have them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "profile/model/profile.h"

namespace profscope {

// While a log is followed, a thread's name may arrive after its intervals, which then lack it.
class ThreadLabels {
 public:
  explicit ThreadLabels(const Profile& profile) {
    for (const Track& track : profile.tracks) {
      const std::string_view id = profile.text(track.thread);
      const std::string_view name = profile.text(track.name);
      if (track.kind == Track::Kind::kThread && name != "thread " + std::string(id)) {
        names_[{track.run, id}] = name;
      }
    }
  }

  std::string_view name_or(RunId run, std::string_view id, std::string_view fallback) const {
    const auto found = names_.find({run, id});
    return found == names_.end() ? fallback : found->second;
  }

 private:
  std::map<std::pair<RunId, std::string_view>, std::string_view> names_;
};

}  // namespace profscope
