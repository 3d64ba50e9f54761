#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "profile/base/hash.h"
#include "profile/model/profile.h"

namespace profscope {

// Builds a Profile. Each function that returns an ID interns: equal arguments give the same ID.
class ProfileBuilder {
 public:
  ProfileBuilder() = default;
  // Goes on from an existing profile, as a symbolizer does. Its functions are reused, but not its
  // locations, whose lines may yet change, or its stacks.
  explicit ProfileBuilder(Profile profile);

  // For the header fields, and to read or edit rows. Set the sample types before adding samples.
  Profile& profile() { return profile_; }

  StringId string(std::string_view text) { return profile_.strings.intern(text); }
  MappingId add_mapping(Mapping mapping);  // always a new row
  // A `file_id` of 0 gets the next free one, here and in add_mapping.
  FunctionId function(Function function);
  FunctionId function(std::string_view name, std::string_view file = {}, int64_t start_line = 0);
  LocationId location(MappingId mapping, uint64_t address, std::span<const Line> lines = {},
                      bool is_folded = false);
  // A location with one line and no address: all that most text formats know.
  LocationId frame(std::string_view name, std::string_view file = {}, int64_t line = 0);

  Label text_label(std::string_view key, std::string_view text);
  Label number_label(std::string_view key, int64_t number, std::string_view unit = {});
  LabelSetId labels(std::span<const Label> set) { return profile_.label_sets.intern(set); }

  // Leaf first. A reader whose format names its stacks asks for each only once.
  StackId stack(std::span<const LocationId> locations);

  // Sample types past the end of `values` get 0.
  void add_sample(const SampleKey& key, std::span<const int64_t> values);
  void add_sample(std::span<const LocationId> locations, std::span<const int64_t> values,
                  LabelSetId label_set = LabelSetId::kEmpty, int64_t time = kNoTime) {
    add_sample({stack(locations), label_set, time}, values);
  }
  // Adds a sample type at the end, with 0 for the samples so far, and returns its index.
  size_t add_sample_type(SampleType type);

  // Returns the time to give its samples: `time`, or 1 ns past the last census if that is later.
  int64_t add_census(int64_t time, bool failed = false);
  TrackId add_track(const Track& track) { return profile_.tracks.add(track); }
  void add_interval(const Interval& interval);
  void add_marker(const Marker& marker);
  void add_reading(const Reading& reading);

  // The profile so far. It shares its samples and events with later snapshots.
  Profile snapshot();
  Profile finish() &&;

 private:
  void seal_samples();
  void seal_events();
  void seal_events_if_full();

  Profile profile_;
  HashIndex<FunctionId> function_index_;
  HashIndex<LocationId> location_index_;
  HashIndex<StackId> stack_index_;
  uint64_t last_function_id_ = 0;
  uint64_t last_location_id_ = 0;
  SampleRows samples_;
  EventChunk events_;
};

}  // namespace profscope
