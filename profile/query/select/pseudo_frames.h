// Frames that no program ran: label values under tagroot and tagleaf, and the like.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/profile.h"
#include "profile/query/options/query.h"

namespace profscope {

// Adds locations to a profile, each with one line of a new function.
class PseudoLocations {
 public:
  explicit PseudoLocations(Profile& profile);
  LocationId find_or_add(std::string_view name, std::string_view file);

 private:
  Profile& profile_;
  uint64_t last_function_id_ = 0;
  uint64_t last_location_id_ = 0;
  std::map<std::pair<StringId, StringId>, LocationId> known_;
};

// The frames of tagroot and tagleaf. Each is named by the label's values; its file is the key.
class LabelFrames {
 public:
  LabelFrames(Profile& profile, const Query& query);

  size_t count() const { return count_; }
  // Appends the stack, with the frames of the label set, to `out`.
  void extend(std::span<const LocationId> stack, LabelSetId labels,
              std::vector<LocationId>& out) const;

 private:
  size_t count_ = 0;
  size_t leaf_count_ = 0;
  std::vector<LocationId> frames_;  // count_ for each label set, leaf first
};

// The keys of a tagroot or tagleaf option.
std::vector<std::string_view> split_keys(std::string_view list);

}  // namespace profscope
