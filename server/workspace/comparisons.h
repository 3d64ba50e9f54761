#pragma once

#include <memory>
#include <mutex>

#include "profile/base/result.h"
#include "server/workspace/workspace.h"

namespace profscope {

// Compares open profiles, and keeps the latest result: one screen asks for it several times.
class Comparisons {
 public:
  Result<SharedVersion> compare(const SharedVersion& profile, const SharedVersion& baseline);
  // Frees the result if either side has been closed or replaced. Never waits.
  void drop_if_stale();

 private:
  std::mutex mutex_;
  std::weak_ptr<const ProfileVersion> profile_;
  std::weak_ptr<const ProfileVersion> baseline_;
  SharedVersion result_;
};

}  // namespace profscope
