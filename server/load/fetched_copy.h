// Keeps what was fetched under PPROF_TMPDIR: a moment in production cannot be fetched again.
#pragma once

#include <string>
#include <vector>

#include "profile/model/profile.h"
#include "server/load/profile_source.h"

namespace profscope {

// Where profiles are kept: the first of these that can be written to.
std::vector<std::string> folders_for_copies();

// Failing to save is reported, but never stops a load.
class FetchedCopy {
 public:
  explicit FetchedCopy(const LoadObserver& observer) : observer_(observer) {}

  // Saves the profile under pprof's name for it. A second call replaces the file.
  void save(const Profile& profile);
  // Saves each reply as it came.
  void save_replies(SourceSpan sources);

 private:
  std::string save_new(const std::string& stem, std::string_view suffix, std::string_view content);

  const LoadObserver& observer_;
  std::string path_;
};

}  // namespace profscope
