// Gathers the samples of a file's messages into one profile.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "profile/formats/otlp/dictionary.h"
#include "profile/formats/sample_group.h"

namespace profscope::otlp {

class SampleGatherer {
 public:
  // The message must have passed check_layout.
  Status add(const proto::Message& message, Layout layout);
  Result<Profile> finish() &&;

 private:
  // The samples of one sample type. Their second value is their count times the period.
  struct Group {
    SampleType type;
    SampleGroup samples;
    bool counts_cpu_periods;       // so far, in every message
    std::set<int64_t> messages{};  // those that have such samples
  };

  Group& group_of(const SampleType& type);
  void add_profile(const proto::Profile& profile, Layout layout, Dictionary& dictionary,
                   std::vector<Label> shared_labels);
  int64_t note_time(uint64_t time);

  ProfileBuilder builder_;
  KnownMappings mappings_;
  std::vector<Group> groups_;
  int64_t start_ = INT64_MAX;  // since the epoch, as the samples' times are until the end
  int64_t end_ = 0;
  int64_t messages_ = 0;
  bool has_sample_times_ = false;
};

}  // namespace profscope::otlp
