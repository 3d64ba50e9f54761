// Frames that no program ran: label values under tagroot and tagleaf, and the like.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/profile.h"
#include "profile/query/names/nodes.h"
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

// Gives each sample a stack with the frames of tagroot and tagleaf. Each is named by the label's
// values, and its file is the key, as in pprof. Returns the names that read better.
PseudoNames add_label_frames(Profile& profile, const Query& query);

// Whether tagroot or tagleaf names the key.
bool groups_by(const Options& options, std::string_view key);

// The keys of a tagroot or tagleaf option.
std::vector<std::string_view> split_keys(std::string_view list);

}  // namespace profscope
