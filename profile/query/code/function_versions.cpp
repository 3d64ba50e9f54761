#include "profile/query/code/function_versions.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

namespace profscope {
namespace {

class VersionFinder {
 public:
  explicit VersionFinder(const Profile& profile) : profile_(profile) {}

  FunctionVersions find() && {
    if (!profile_.is_comparison()) return {};
    note_samples();
    pair_files();
    pair_functions();
    return std::move(result_);
  }

 private:
  void note_samples() {
    const Table<LocationId, BySide<bool>> sampled = sampled_locations(profile_);
    result_.records.resize(profile_.functions.size());
    result_.sampled_mappings.resize(profile_.mappings.size());
    for (const LocationId id : sampled.ids()) {
      const MappingId mapping = profile_.locations[id].mapping;
      if (mapping == kNone<MappingId>) continue;
      for (const Side side : kSides) result_.sampled_mappings[mapping][side] |= sampled[id][side];
    }
    for (const Side side : {Side::kBefore, Side::kAfter}) {
      for (const LocationId id : sampled.ids()) {
        if (sampled[id][side]) note_location(id, side);
      }
    }
  }

  void note_location(LocationId id, Side side) {
    const MappingId mapping = profile_.locations[id].mapping;
    const bool is_one_build =
        mapping != kNone<MappingId> && profile_.mappings[mapping].build_id != StringId::kEmpty &&
        result_.sampled_mappings[mapping].before && result_.sampled_mappings[mapping].after;
    for (const Line& line : profile_.lines_of(id)) {
      const Function& function = profile_.functions[line.function];
      FunctionVersions::Record& record = result_.records[line.function];
      record.is_sampled[side] = true;
      record.file = function.file;
      record.location = id;
      record.is_rebuilt |= !is_one_build;
      FunctionVersions::Extent& extent = record.extent[side];
      for (const int64_t number : {function.start_line, line.line}) {
        if (number > 0) extent = {std::min(extent.first, number), std::max(extent.last, number)};
      }
    }
  }

  // Calls visit(before, after) for each key that exactly one record of each side has, among those
  // that are on one side only.
  template <class KeyOf, class Visit>
  void for_each_pair(KeyOf key_of, Visit visit) const {
    std::map<decltype(key_of(FunctionId())), BySide<std::vector<FunctionId>>> groups;
    for (const FunctionId id : result_.records.ids()) {
      const BySide<bool>& is_sampled = result_.records[id].is_sampled;
      if (is_sampled.before == is_sampled.after) continue;
      groups[key_of(id)][is_sampled.before ? Side::kBefore : Side::kAfter].push_back(id);
    }
    for (const auto& [key, ids] : groups) {
      if (ids.before.size() == 1 && ids.after.size() == 1) visit(ids.before[0], ids.after[0]);
    }
  }

  // /ci/main/parse.go is /ci/branch/parse.go if each is on one side only, and they share a
  // function.
  void pair_files() {
    BySide<std::set<StringId>> files;
    for (const FunctionVersions::Record& record : result_.records) {
      for (const Side side : kSides) {
        if (record.is_sampled[side]) files[side].insert(record.file);
      }
    }
    const auto name_and_file_name = [&](FunctionId id) {
      const std::string_view file = profile_.text(profile_.functions[id].file);
      return std::pair(profile_.functions[id].name, file.substr(file.find_last_of("/\\") + 1));
    };
    std::map<StringId, StringId> moved;
    for_each_pair(name_and_file_name, [&](FunctionId before, FunctionId after) {
      const StringId from = result_.records[before].file;
      const StringId to = result_.records[after].file;
      if (!files.after.contains(from) && !files.before.contains(to)) moved.emplace(from, to);
    });
    for (const FunctionId id : result_.records.ids()) {
      if (result_.find(id) == nullptr) continue;
      StringId& file = result_.records[id].file;
      if (const auto found = moved.find(file); found != moved.end()) file = found->second;
      result_.by_file[file].push_back(id);
    }
  }

  // The system's name tells overloads apart.
  void pair_functions() {
    for (const FunctionId id : result_.records.ids()) {
      if (result_.records[id].is_sampled.after) result_.records[id].successor = id;
    }
    const auto identity = [&](FunctionId id) {
      const Function& function = profile_.functions[id];
      return std::tuple(function.name, function.system_name, result_.records[id].file);
    };
    for_each_pair(identity, [&](FunctionId before, FunctionId after) {
      result_.records[before].successor = after;
    });
  }

  const Profile& profile_;
  FunctionVersions result_;
};

}  // namespace

const FunctionVersions::Record* FunctionVersions::find(FunctionId id) const {
  if (index_of(id) >= records.size()) return nullptr;
  return records[id].is_sampled.before || records[id].is_sampled.after ? &records[id] : nullptr;
}

Result<Shared<FunctionVersions>> function_versions(const Query& query) {
  return cached<FunctionVersions>(query, CacheKey("function versions"), [](const Query& own) {
    return VersionFinder(own.profile).find();
  });
}

Table<LocationId, BySide<bool>> sampled_locations(const Profile& profile) {
  Table<LocationId, BySide<bool>> sampled(profile.locations.size());
  Table<StackId, BySide<bool>> is_seen(profile.stacks.size());
  for (const auto& chunk : profile.chunks) {
    const auto stacks = chunk->stacks.reader();
    const auto runs = chunk->runs.reader();
    for (size_t row = 0; row < chunk->size(); ++row) {
      const Side side = profile.side_of(runs[row]);
      if (std::exchange(is_seen[stacks[row]][side], true)) continue;
      for (const LocationId id : profile.stacks[stacks[row]]) sampled[id][side] = true;
    }
  }
  return sampled;
}

}  // namespace profscope
