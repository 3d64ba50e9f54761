// Which function records each side of a comparison has, and which are versions of one function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "profile/base/result.h"
#include "profile/query/options/query_cache.h"

namespace profscope {

// Sides are those of the recording: -swap and the filters change nothing here.
struct FunctionVersions {
  // From a function's first line, if that is known, to its last sampled one.
  struct Extent {
    int64_t first = INT64_MAX;
    int64_t last = 0;
  };

  struct Record {
    BySide<bool> is_sampled;
    BySide<Extent> extent;
    // The record of the same function on the "after" side: this one, another or none.
    FunctionId successor = kNone<FunctionId>;
    // The path of its file on the "after" side, which may have been built in another folder.
    StringId file{};
    LocationId location{};    // one of its own, from the "after" side if it has any
    bool is_rebuilt = false;  // unless both sides ran it from a binary with one build ID
  };

  Table<FunctionId, Record> records;                    // none unless there are two recordings
  std::map<StringId, std::vector<FunctionId>> by_file;  // the sampled ones, by Record::file
  Table<MappingId, BySide<bool>> sampled_mappings;

  // Null if the function has no samples, or was made up by a filter.
  const Record* find(FunctionId id) const;
  size_t bytes() const { return records.bytes() + records.size() * sizeof(FunctionId); }
};

Result<Shared<FunctionVersions>> function_versions(const Query& query);

// On which sides each location has samples, of any type.
Table<LocationId, BySide<bool>> sampled_locations(const Profile& profile);

}  // namespace profscope
