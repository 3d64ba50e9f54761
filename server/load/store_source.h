// The queries of Pyroscope and Parca in one load.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/load/profile_source.h"
#include "server/stores/parts.h"

namespace profscope {

class StoreQueries {
 public:
  StoreQueries(const Flags& flags, const LoadObserver& observer)
      : flags_(flags), observer_(observer) {}

  // Appends a source for each part of the answer, or one that fails to be read. The sources must
  // outlive this object.
  void query(const std::string& url, Side side,
             std::vector<std::unique_ptr<ProfileSource>>& sources);

  // Where windows of different lengths will be compared, scales the parts to one length.
  Status equalize_windows();

  std::vector<std::string> notes() && { return std::move(notes_); }

 private:
  struct Part {
    StorePart* part;
    Side side;
  };

  const Flags& flags_;
  const LoadObserver& observer_;
  const int64_t now_ = current_time();  // one for all, so that adjacent windows do not overlap
  std::vector<Part> parts_;
  BySide<std::vector<Window>> windows_;
  std::vector<std::string> notes_;
};

}  // namespace profscope
