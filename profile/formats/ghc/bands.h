// From the names of a census's bands to stacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/model/builder.h"

namespace profscope {

// Where an info table came from: the names of a -hi profile.
struct InfoTable {
  std::string name;
  std::string type;
  std::string binding;  // with its module
  std::string span;
};
using InfoTables = std::unordered_map<uint64_t, InfoTable>;

// The members of each retainer set, as "<Main.go,Main.main>, <SYSTEM.SYSTEM>".
using RetainerSets = std::unordered_map<uint64_t, std::string>;
RetainerSets parse_retainer_sets(std::string_view prof_file);

struct BandStack {
  std::vector<LocationId> frames;
  LabelSetId labels{};
};

// The label that names a band.
LabelSetId band_label(ProfileBuilder& builder, std::string_view name);

// What a band's name may refer to.
struct BandContext {
  bool is_retainer_profile = false;
  const RetainerSets* retainer_sets = nullptr;
  const InfoTables* info_tables = nullptr;
};

BandStack parse_band(ProfileBuilder& builder, std::string_view name, const BandContext& context);

}  // namespace profscope
