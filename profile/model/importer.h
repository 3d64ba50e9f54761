#pragma once

#include <cstdint>
#include <vector>

#include "profile/model/builder.h"
#include "profile/model/profile.h"

namespace profscope {

// Brings rows of one profile into a builder as they are asked for, and gives their IDs there.
class Importer {
 public:
  Importer(const Profile& source, ProfileBuilder& target);

  StringId string(StringId id);
  // Two loads of one binary become one mapping, wherever each was placed.
  MappingId mapping(MappingId id);
  LocationId location(LocationId id) {
    return locations_[id] == kNone<LocationId> ? import_location(id) : locations_[id];
  }
  SampleKey sample(const SampleKey& key);
  LabelSetId labels(LabelSetId id);
  RunId run(RunId id);
  TrackId track(TrackId id);  // kNone stays kNone
  // All the intervals, markers and readings, and the tracks that they are on.
  void events();

 private:
  FunctionId function(FunctionId id);
  LocationId import_location(LocationId id);
  StackId stack(StackId id);

  const Profile& source_;
  ProfileBuilder& target_;
  Table<StringId, StringId> strings_;
  Table<MappingId, MappingId> mappings_;
  Table<FunctionId, FunctionId> functions_;
  Table<LocationId, LocationId> locations_;
  Table<LabelSetId, LabelSetId> label_sets_;
  Table<StackId, StackId> stacks_;
  Table<RunId, RunId> runs_;
  Table<TrackId, TrackId> tracks_;
  std::vector<LocationId> stack_;
  std::vector<Line> lines_;
  std::vector<Label> labels_;
};

}  // namespace profscope
