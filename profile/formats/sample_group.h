// For a format in which each sample has only a few of the sample types, such as a recording of both
// CPU time and allocations. Each kind of sample fills chunks of its own. There the other types'
// columns are constant, and take no room.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "profile/model/profile.h"

namespace profscope {

class SampleGroup {
 public:
  explicit SampleGroup(std::vector<SampleType> types) : types_(std::move(types)) {}

  // A value for each of the group's types.
  void add(const SampleKey& key, std::span<const int64_t> values);
  // Keeps the first `count` types.
  void keep_types(size_t count) { types_.resize(count); }

  // Moves the samples into `profile`, and adds the types whose names it lacks.
  void move_to(Profile& profile) &&;

 private:
  std::vector<SampleType> types_;
  SampleRows rows_;
  std::vector<SampleChunk> chunks_;
};

}  // namespace profscope
