// Brings the entries of one message's dictionary into the profile, as samples ask for them.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "profile/formats/otlp/layout.h"
#include "profile/model/builder.h"

namespace profscope::otlp {

// The messages of a file repeat each other's mappings.
using KnownMappings =
    std::map<std::tuple<uint64_t, uint64_t, uint64_t, StringId, StringId>, MappingId>;

// An index that is outside its table throws std::runtime_error.
class Dictionary {
 public:
  Dictionary(const proto::Dictionary& tables, ProfileBuilder& builder, KnownMappings& mappings);

  std::string_view text(int64_t index) const;
  // A unit of UCUM, such as "By", has its name in pprof.
  std::string_view unit(int64_t index) const;
  StackId stack(int64_t index);

  // Each replaces the labels that have the same key.
  void add_resource(const proto::KeyValues& resource, std::vector<Label>& labels);
  void add_attributes(Numbers indices, std::vector<Label>& labels);
  void add_link(Numbers index, std::vector<Label>& labels);

 private:
  MappingId mapping(int64_t index);
  LocationId location(int64_t index);
  void add_value(std::string_view key, const proto::AnyValue& value, std::string_view unit,
                 std::vector<Label>& labels);
  void add_members(std::string_view prefix, const proto::KeyValues& members,
                   std::vector<Label>& labels);

  const proto::Dictionary& tables_;
  ProfileBuilder& builder_;
  KnownMappings& known_mappings_;
  // By index.
  std::vector<StackId> stacks_;
  std::vector<LocationId> locations_;
  std::vector<std::vector<Label>> attributes_;
};

}  // namespace profscope::otlp
