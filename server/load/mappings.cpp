#include "server/load/mappings.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <unordered_map>

#include "server/fetch/fetch.h"

namespace profscope {
namespace {

std::string_view origin_key(const Profile& profile, const Mapping& mapping) {
  return profile.text(mapping.build_id != StringId::kEmpty ? mapping.build_id : mapping.file);
}

bool begins_with_scheme(std::string_view file) {
  const auto in_scheme = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.';
  };
  const auto end = std::find_if_not(file.begin(), file.end(), in_scheme);
  if (end - file.begin() < 2) return false;  // C: is a drive
  return end != file.end() && *end == ':' && std::isalpha(static_cast<unsigned char>(file[0])) != 0;
}

}  // namespace

void ensure_main_mapping(Profile& profile, const std::string& build_id) {
  if (profile.mappings.empty()) {
    const MappingId only = profile.mappings.add({.file_id = 1});
    for (Location& location : profile.locations) location.mapping = only;
  }
  Mapping& first = *profile.mappings.begin();
  if (first.build_id == StringId::kEmpty) first.build_id = profile.strings.intern(build_id);
}

std::vector<MappingOrigin> mark_origins(Profile& profile, const std::string& url) {
  std::vector<MappingOrigin> origins;
  for (Mapping& mapping : profile.mappings) {
    if (origin_key(profile, mapping).empty()) {
      mapping.file = profile.strings.intern(without_credentials(url));
    }
    origins.push_back({std::string(origin_key(profile, mapping)), url, mapping.start});
  }
  return origins;
}

std::vector<RemoteMapping> resolve_origins(Profile& profile,
                                           const std::vector<MappingOrigin>& origins) {
  std::unordered_multimap<std::string_view, const MappingOrigin*> by_key;
  for (const MappingOrigin& origin : origins) by_key.emplace(origin.key, &origin);

  std::vector<RemoteMapping> remote;
  for (const MappingId id : profile.mappings.ids()) {
    Mapping& mapping = profile.mappings[id];
    // One file may have several mappings: prefer the one that did not move, then the earliest.
    const auto better = [&](const auto& a, const auto& b) {
      return std::pair(a.second->start != mapping.start, a.second) <
             std::pair(b.second->start != mapping.start, b.second);
    };
    if (const auto [first, last] = by_key.equal_range(origin_key(profile, mapping));
        first != last) {
      const MappingOrigin& origin = *std::min_element(first, last, better)->second;
      remote.push_back({id, origin.url, origin.start - mapping.start});
    }
    if (mapping.build_id == StringId::kEmpty && begins_with_scheme(profile.text(mapping.file))) {
      mapping.file = StringId::kEmpty;
    }
  }
  return remote;
}

}  // namespace profscope
