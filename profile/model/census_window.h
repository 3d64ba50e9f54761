#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "profile/model/builder.h"
#include "profile/model/importer.h"

namespace profscope {

// Drops older censuses, and all that came before the first one left. A count of 0 keeps everything.
void keep_last_censuses(Profile& profile, size_t count);

// How much is kept; 0 for everything.
struct WindowSize {
  size_t censuses = 0;
  int64_t seconds = 0;  // while there are no censuses
};

// Keeps a growing profile to its latest part, in bounded memory.
class CensusWindow {
 public:
  using Translate = std::function<void(Importer&)>;

  // Tables of fewer than `slack_rows` are not worth rebuilding.
  explicit CensusWindow(WindowSize size, size_t slack_rows = 4096)
      : size_(size), slack_rows_(slack_rows) {}

  // Drops what is now too old. Now and then it also rebuilds the tables without their unused rows;
  // `translate` then renews the caller's IDs.
  void slide(ProfileBuilder& builder, const Translate& translate = {});
  // The same for a profile with no censuses, whose latest time is `now`.
  void slide_by_time(ProfileBuilder& builder, int64_t now, const Translate& translate);

 private:
  void keep_only(Profile kept, ProfileBuilder& builder, const Translate& translate);

  WindowSize size_;
  size_t slack_rows_;
  size_t rows_after_rebuild_ = 0;
};

}  // namespace profscope
